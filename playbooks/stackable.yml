---
- name: Put Stackable's operators and products on their pools
  hosts: localhost
  gather_facts: false
  roles:
    - metalpool.k8s.stackable
