---
- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude_fleet.yml
  vars:
    _metalpool_register: nodes_result
    _metalpool_blame: "{{ nodes_result.blame | default({}) }}"
  tags: [always]
