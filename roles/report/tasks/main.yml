---
- name: Report on the play's hosts
  run_once: true
  vars:
    ansible_become: false
    ansible_connection: local
  block:
    - name: Read the hardware and the cluster
      metalpool.k8s.report:
      register: report_result

    - name: Show the report
      ansible.builtin.debug:
        msg: "{{ report_result.table }}"
