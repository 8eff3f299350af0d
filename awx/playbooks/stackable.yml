---
- name: Run metalpool.k8s.stackable
  ansible.builtin.import_playbook: metalpool.k8s.stackable
