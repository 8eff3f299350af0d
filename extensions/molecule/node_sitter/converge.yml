---
- name: Run the node_sitter playbook
  ansible.builtin.import_playbook: metalpool.k8s.node_sitter
