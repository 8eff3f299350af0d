---
- name: Run metalpool.k8s.reboot
  ansible.builtin.import_playbook: metalpool.k8s.reboot
  vars:
    _metalpool_needs_limit: true  # AWX asks for a limit, but takes an empty one for the whole inventory.
