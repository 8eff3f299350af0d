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
      register: explain_result

    - name: Show what keeps them off each Node
      ansible.builtin.debug:
        msg: "{{ explain_result.lines }}"
