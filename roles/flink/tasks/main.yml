---
- name: Check the Flink operator and its deployments, and install them
  metalpool.k8s.flink:
  vars:
    ansible_become: false
    ansible_connection: local
  register: flink_result

- name: Show the operator and its deployments
  ansible.builtin.debug:
    msg: "{{ flink_result.lines }}"
