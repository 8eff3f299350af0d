---
- name: Run metalpool.k8s.report
  ansible.builtin.import_playbook: metalpool.k8s.report
