---
# Tagged `always`, since the action picks its sources from the tags: a task with six tags vanishes when one is skipped.
- name: Manage the Nodes of the play's hosts
  tags: [always]
  run_once: true
  vars:
    ansible_become: false
    ansible_connection: local
  block:
    - name: Read the hardware and bring the Nodes in line
      metalpool.k8s.fleet:
      register: nodes_result

    - name: Publish the plan for a workflow's later steps
      ansible.builtin.set_stats:
        data:
          nodes_plan_digest: "{{ nodes_result.digest }}"
          nodes_plan_summary: "{{ nodes_result.table }}"
        per_host: false
        aggregate: false
      when: nodes_result.digest is defined
      no_log: "{{ ansible_verbosity > 0 }}"  # Ansible would then print the table again.
