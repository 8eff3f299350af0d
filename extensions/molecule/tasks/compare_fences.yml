---
- name: Run
  ansible.builtin.include_tasks: run_nodes.yml

- name: Compare the fenced and the degraded Nodes
  ansible.builtin.assert:
    quiet: true
    that:
      - cluster.nodes.values() | selectattr('taints', 'truthy') | map(attribute='name') | list == step.fenced
      - cluster.nodes.values() | rejectattr('health', 'eq', 'OK') | map(attribute='name') | list == step.fenced
