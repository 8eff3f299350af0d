---
- name: Put the Flink operator and its deployments on their pools
  hosts: localhost
  gather_facts: false
  roles:
    - metalpool.k8s.flink
