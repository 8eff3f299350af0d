---
- name: Watch for a second
  ansible.builtin.import_playbook: metalpool.k8s.watch
  vars:
    watch_duration: 1s
