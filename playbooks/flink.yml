---
- name: Put the Flink operator and its deployments on their pools
  hosts: localhost
  gather_facts: false
  vars:
    _metalpool_fails_briefly: true
  roles:
    - metalpool.k8s.flink
