---
- name: Take the servers out
  ansible.builtin.import_tasks: main.yml
  vars:
    _metalpool_operation: start
    _metalpool_title: Take the servers out
