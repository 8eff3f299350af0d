---
- name: Check Stackable's operators and products, and install them
  metalpool.k8s.stackable:
  vars:
    ansible_become: false
    ansible_connection: local
  register: stackable_result

- name: Show the operators and their pods
  ansible.builtin.debug:
    msg: "{{ stackable_result.lines }}"
