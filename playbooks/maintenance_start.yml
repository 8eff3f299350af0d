---
- name: Take the servers out
  ansible.builtin.import_playbook: plays/maintain.yml
  vars:
    _metalpool_operation: start
    _metalpool_title: Take the servers out
