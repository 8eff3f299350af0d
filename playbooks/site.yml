---
- name: Plan the whole site, and then bring it in line
  # localhost stands for the parts that hold for the whole cluster, so that --limit can leave them out.
  # Ansible takes an empty inventory for a success. This has the action refuse it, and still passes --syntax-check.
  hosts: >-
    {{ 'localhost:all' if groups.all or ansible_limit is undefined
       else undef('The inventory has no hosts. Check it with: ansible-inventory --graph, and the same -i.') }}
  gather_facts: false
  run_once: true
  strategy: linear
  vars:
    _metalpool_fails_later: true
  tasks:
    # The action picks its parts from the tags: a task with all of theirs vanishes when one is skipped.
    - name: Run the parts that the tags select
      tags:
        - >-
          {{ 'always' if 'always' not in ansible_skip_tags
             else ['control_plane', 'node_sitter', 'stackable', 'flink'] | difference(ansible_skip_tags) }}
      block:
        - name: Check every part, and only then write
          metalpool.k8s.site:
          vars:
            ansible_become: false
            ansible_connection: local
          register: site_result

        - name: Publish the plan for a workflow's later steps
          ansible.builtin.set_stats:
            data:
              metalpool_plan_digest: "{{ site_result.digest | default(omit) }}"
              metalpool_plan_summary: "{{ site_result.summary }}"
              metalpool_plan_approve: "{{ site_result.approve }}"
              nodes_plan_digest: "{{ site_result.parts.nodes.digest | default(omit) }}"
              nodes_plan_summary: "{{ site_result.parts.nodes.table | default(omit) }}"
            per_host: false
            aggregate: false
          when: site_result.parts | length > 0
          no_log: "{{ ansible_verbosity > 0 }}"  # Ansible would then print it all again.

        - name: Leave each part's result for later plays
          ansible.builtin.set_fact:
            nodes_result: "{{ site_result.parts.nodes | default(omit) }}"
            control_plane_result: "{{ site_result.parts.control_plane | default(omit) }}"
            node_sitter_result: "{{ site_result.parts.node_sitter | default(omit) }}"
            stackable_result: "{{ site_result.parts.stackable | default(omit) }}"
            flink_result: "{{ site_result.parts.flink | default(omit) }}"
          when: site_result.parts | length > 0
          no_log: true

        - name: Note the hosts at fault, and the planned Nodes
          ansible.builtin.set_fact:
            _metalpool_left_to_fail: "{{ site_result.blame | default({}) }}"
            metalpool_planned_nodes: "{{ site_result.planned }}"
          delegate_to: "{{ hostvars.localhost.inventory_hostname }}"  # An inventory may call it 127.0.0.1.
          delegate_facts: true
          no_log: true  # With -v, Ansible would print the failure twice.

- name: Conclude
  ansible.builtin.import_playbook: plays/fail.yml
