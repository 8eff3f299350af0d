---
- name: Check the Flink operator and its deployments, and install them
  metalpool.k8s.flink:
  vars:
    ansible_become: false
    ansible_connection: local
    _metalpool_fails_later: true
  register: flink_result

- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude.yml
  vars:
    _metalpool_register: flink_result
    _metalpool_blame: "{{ flink_result.blame | default({}) }}"
