---
- name: Run metalpool.k8s.flink
  ansible.builtin.import_playbook: metalpool.k8s.flink
