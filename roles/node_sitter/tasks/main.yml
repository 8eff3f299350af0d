---
- name: Check node-sitter, and install it
  metalpool.k8s.node_sitter:
  vars:
    ansible_become: false
    ansible_connection: local
    _metalpool_fails_later: true
  register: node_sitter_result

- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude.yml
  vars:
    _metalpool_register: node_sitter_result
    _metalpool_blame: "{{ node_sitter_result.blame | default({}) }}"
