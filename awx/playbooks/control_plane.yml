---
- name: Run metalpool.k8s.control_plane
  ansible.builtin.import_playbook: metalpool.k8s.control_plane
