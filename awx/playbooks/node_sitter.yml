---
- name: Run metalpool.k8s.node_sitter
  ansible.builtin.import_playbook: metalpool.k8s.node_sitter
