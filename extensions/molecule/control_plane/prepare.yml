---
- name: Install an add-on that has nowhere to run
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Deploy the add-on
      ansible.builtin.command:
        argv: [lab, deploy, addon, "{replicas: 2}"]
      changed_when: true

    - name: Wait for its pods
      metalpool.k8s.placement_info:
      register: pending
      until: pending.placements | length == 2
      retries: 60
      delay: 1

- name: Ask why they are Pending
  ansible.builtin.import_playbook: metalpool.k8s.explain

- name: Check the explanation
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Find the Node and its taint named
      ansible.builtin.assert:
        quiet: true
        that:
          - explain_result.lines[1] is search('Not on control1')
          - explain_result.lines[2] is search('the taint node-role.kubernetes.io/control-plane:NoSchedule')
