---
- name: Open the control plane, as there is no worker
  ansible.builtin.import_playbook: metalpool.k8s.control_plane
