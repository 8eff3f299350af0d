---
- name: Reboot the servers, one after the other
  ansible.builtin.import_playbook: plays/maintain.yml
  vars:
    _metalpool_operation: reboot
    _metalpool_title: Reboot the servers, one after the other
