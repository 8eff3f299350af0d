---
# Two halves, since the playbooks end in a way of their own.
- name: Apply
  ansible.builtin.import_tasks: apply.yml
  vars:
    _metalpool_fails_later: true

- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude_fleet.yml
  vars:
    _metalpool_register: watch_result
    _metalpool_blame: "{{ watch_result.blame | default({}) }}"
