---
- name: Run the flink playbook
  ansible.builtin.import_playbook: metalpool.k8s.flink
