---
# Two halves, since the playbooks end in a way of their own. Without an entry point, the action says which to name.
- name: Apply
  ansible.builtin.import_tasks: apply.yml
  vars:
    _metalpool_fails_later: true

- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude_fleet.yml
  vars:
    _metalpool_register: maintenance_result
    _metalpool_blame: "{{ maintenance_result.blame | default({}) }}"
