---
- name: Install a chart onto its pools
  hosts: localhost
  gather_facts: false
  roles:
    - metalpool.k8s.chart
