---
- name: Harden the servers that need it
  ansible.builtin.import_playbook: metalpool.k8s.harden
