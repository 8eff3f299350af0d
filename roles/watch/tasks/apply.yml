---
- name: Poll the BMCs, and keep the Nodes in line
  metalpool.k8s.watch:
  run_once: true
  register: watch_result
  vars:
    ansible_become: false
    ansible_connection: local
