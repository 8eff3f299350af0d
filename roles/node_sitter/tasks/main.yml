---
- name: Check node-sitter, and install it
  metalpool.k8s.node_sitter:
  vars:
    ansible_become: false
    ansible_connection: local
  register: node_sitter_result

- name: Show its pods and the Nodes that wait for it
  ansible.builtin.debug:
    msg: "{{ node_sitter_result.lines }}"
