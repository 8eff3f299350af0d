---
- name: Check the chart's placement, and install it
  metalpool.k8s.chart:
  vars:
    ansible_become: false
    ansible_connection: local
  register: chart_result

- name: Show the release and its pods
  ansible.builtin.debug:
    msg: "{{ chart_result.lines }}"
