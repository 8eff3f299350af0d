---
- name: Fill the pools
  ansible.builtin.import_playbook: metalpool.k8s.nodes

- name: Install the operators and NiFi
  ansible.builtin.import_playbook: metalpool.k8s.stackable
