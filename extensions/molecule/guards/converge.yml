---
- name: Label the Nodes
  ansible.builtin.import_playbook: metalpool.k8s.nodes
