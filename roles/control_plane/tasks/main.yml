---
- name: Open or close the control plane to ordinary pods
  metalpool.k8s.control_plane:
  vars:
    ansible_become: false
    ansible_connection: local
  register: control_plane_result

- name: Show the state of the control plane
  ansible.builtin.debug:
    msg: "{{ control_plane_result.lines }}"
