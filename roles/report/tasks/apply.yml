---
- name: Read the hardware and the cluster
  metalpool.k8s.report:
  run_once: true
  vars:
    ansible_become: false
    ansible_connection: local
  register: report_result
