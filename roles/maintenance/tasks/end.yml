---
- name: Bring the servers back
  ansible.builtin.import_tasks: main.yml
  vars:
    _metalpool_operation: end
    _metalpool_title: Bring the servers back
