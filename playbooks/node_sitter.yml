---
- name: Put node-sitter on the preemptible pool
  hosts: localhost
  gather_facts: false
  roles:
    - metalpool.k8s.node_sitter
