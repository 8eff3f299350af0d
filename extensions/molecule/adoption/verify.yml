---
- name: Take over a cluster that is in use
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run a pod on each Node
      ansible.builtin.command:
        argv: [lab, deploy, "{{ item }}", "{nodeSelector: {health: OK, kubernetes.io/hostname: {{ item }} }}"]
      changed_when: true
      loop: [w1, w2, w3]

    - name: Wait for the pods
      ansible.builtin.command: lab where {{ item }}
      changed_when: false
      loop: [w1, w2, w3]

    - name: Run for the first time
      ansible.builtin.include_tasks: ../tasks/run_nodes.yml
      vars:
        step: {fails_with: this plan disrupts 3 Nodes}

    - name: See the status held and recorded, and the rest applied
      ansible.builtin.assert:
        quiet: true
        that:
          - cluster.nodes.values() | map(attribute='health') | list == ['OK'] * 3
          - cluster.nodes.w1.held.status == 'health OK → Degraded'
          - cluster.nodes.w1.security == 'OK'

    - name: Approve two of them, which leaves the third within the budget
      ansible.builtin.include_tasks: ../tasks/run_nodes.yml
      vars:
        step: {options: "-e nodes_approve=w1,w2"}

    - name: See the labels follow
      ansible.builtin.assert:
        quiet: true
        that: cluster.nodes.values() | map(attribute='health') | list == ['Degraded'] * 3
