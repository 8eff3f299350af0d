---
- name: Set each BIOS that fails the baseline, one server after the other
  ansible.builtin.import_playbook: plays/maintain.yml
  vars:
    _metalpool_operation: harden
    _metalpool_title: Set each BIOS that fails the baseline, one server after the other
