---
- name: Run metalpool.k8s.explain
  ansible.builtin.import_playbook: metalpool.k8s.explain
