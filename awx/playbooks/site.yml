---
- name: Run metalpool.k8s.site
  ansible.builtin.import_playbook: metalpool.k8s.site
