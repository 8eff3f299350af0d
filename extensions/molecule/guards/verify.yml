---
- name: Break the servers in three ways
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run after each fault, and compare the fenced and the degraded Nodes
      ansible.builtin.include_tasks: ../tasks/compare_fences.yml
      loop_control:
        loop_var: step
        label: "{{ step.lab }}"
      loop:
        # All at once
        - {lab: fail disk w1 w2 w3 w4 w5, fails_with: this plan disrupts 5 Nodes, fenced: []}
        # A single one
        - {lab: repair disk w2 w3 w4 w5, fenced: [w1]}
        - {lab: repair disk w1, fenced: []}
        # Spreading
        - {lab: fail disk w2, fenced: [w2]}
        - {lab: fail disk w3, fenced: [w2, w3]}
        - {lab: fail disk w4, fails_with: "on top of w2, w3 in the last 24 h", fenced: [w2, w3]}
