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

    - name: Show the Nodes
      ansible.builtin.debug:
        msg: "{{ nodes_result.table }}"

    - name: Fail for what was held or could not be read
      ansible.builtin.fail:
        msg: "{{ nodes_result.failures | join('\n\n') }}"
      when: nodes_result.failures | length > 0
