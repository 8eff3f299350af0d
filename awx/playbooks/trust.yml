---
- name: Run metalpool.k8s.trust
  ansible.builtin.import_playbook: metalpool.k8s.trust
