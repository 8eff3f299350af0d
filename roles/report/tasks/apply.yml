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

    - name: Publish the summary as the job's artifacts
      ansible.builtin.set_stats:
        data:
          report_summary: "{{ report_result.summary }}"
          report_totals: "{{ report_result.totals }}"
          report_attention: "{{ report_result.attention }}"
        per_host: false
        aggregate: false
      when: report_result.summary is defined
      no_log: "{{ ansible_verbosity > 0 }}"  # Ansible would then print the report again.
