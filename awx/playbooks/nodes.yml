---
- name: Run metalpool.k8s.nodes
  ansible.builtin.import_playbook: metalpool.k8s.nodes
