---
- name: "{{ _metalpool_title | default('Work on the servers') }}"
  metalpool.k8s.maintenance:
  run_once: true
  vars:
    ansible_become: false
    ansible_connection: local
  register: maintenance_result
