---
- name: Open or close the control plane to ordinary pods
  metalpool.k8s.control_plane:
  vars:
    ansible_become: false
    ansible_connection: local
    _metalpool_fails_later: true
  register: control_plane_result

- name: Conclude
  ansible.builtin.import_tasks: ../../../playbooks/tasks/conclude.yml
  vars:
    _metalpool_register: control_plane_result
    _metalpool_blame: "{{ control_plane_result.blame | default({}) }}"
