---
- name: Put Stackable's operators and products on their pools
  hosts: localhost
  gather_facts: false
  vars:
    _metalpool_fails_briefly: true
  roles:
    - metalpool.k8s.stackable
