---
- name: Check the chart's placement, and install it
  metalpool.k8s.chart:
  vars:
    ansible_become: false
    ansible_connection: local
    _metalpool_fails_later: true
  register: chart_result

- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude.yml
  vars:
    _metalpool_register: chart_result
    _metalpool_blame: "{{ chart_result.blame | default({}) }}"
