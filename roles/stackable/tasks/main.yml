---
- name: Check Stackable's operators and products, and install them
  metalpool.k8s.stackable:
  vars:
    ansible_become: false
    ansible_connection: local
    _metalpool_fails_later: true
  register: stackable_result

- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude.yml
  vars:
    _metalpool_register: stackable_result
    _metalpool_blame: "{{ stackable_result.blame | default({}) }}"
