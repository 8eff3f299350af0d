---
- name: Explain why pods are Pending
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Match the pods against the Nodes
      metalpool.k8s.explain:
      vars:
        ansible_become: false
        ansible_connection: local
        _metalpool_fails_briefly: true
      register: explain_result
