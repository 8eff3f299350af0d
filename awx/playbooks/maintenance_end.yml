---
- name: Run metalpool.k8s.maintenance_end
  ansible.builtin.import_playbook: metalpool.k8s.maintenance_end
  vars:
    _metalpool_needs_limit: true  # AWX asks for a limit, but takes an empty one for the whole inventory.
