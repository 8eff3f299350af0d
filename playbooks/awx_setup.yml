---
- name: Set up AWX for metalpool.k8s
  ansible.builtin.import_playbook: ../awx/configure.yml
