---
- name: Put node-sitter on the preemptible pool
  hosts: localhost
  gather_facts: false
  vars:
    _metalpool_fails_briefly: true
  roles:
    - metalpool.k8s.node_sitter
