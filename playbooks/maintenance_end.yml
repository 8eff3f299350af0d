---
- name: Bring the servers back
  ansible.builtin.import_playbook: plays/maintain.yml
  vars:
    _metalpool_operation: end
    _metalpool_title: Bring the servers back
