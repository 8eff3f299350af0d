---
# One step of a scenario: does something to the lab, runs the nodes playbook as a scheduler would, and reads the Nodes.
- name: "Change the lab: {{ step.lab | default('nothing') }}"
  ansible.builtin.command: lab {{ step.lab }}
  changed_when: true
  when: step.lab is defined

- name: Run the nodes playbook
  ansible.builtin.command: >-
    ansible-playbook --inventory {{ ansible_inventory_sources | last }} metalpool.k8s.nodes {{ step.options | default('') }}
  register: run
  changed_when: true
  failed_when: >-
    run.rc != (2 if step.fails_with is defined else 0) or step.fails_with | default('') not in run.stdout + run.stderr

- name: Read the Nodes
  metalpool.k8s.node_info:
  register: cluster
