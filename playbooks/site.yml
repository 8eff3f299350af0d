---
# Each part runs only where the inventory configures it, and otherwise says that it is skipped.
- name: Keep the Nodes in line with their hardware and the inventory
  # Ansible takes an empty inventory for a success. This has the role refuse it, and still passes --syntax-check.
  hosts: >-
    {{ 'all' if groups.all else 'localhost' if ansible_limit is undefined else undef('The inventory has no hosts.') }}
  gather_facts: false
  run_once: true
  strategy: linear
  tasks:
    - name: Apply, and leave what was held or unreadable for the end
      ansible.builtin.import_role:
        name: metalpool.k8s.nodes
        tasks_from: apply
      tags: [nodes]

    - name: Let a check run judge the charts against the planned pools
      ansible.builtin.set_fact:
        metalpool_planned_nodes: "{{ nodes_result.planned }}"
      delegate_to: localhost
      delegate_facts: true
      when: nodes_result is defined
      tags: [always]

- name: Open or close the control plane
  ansible.builtin.import_playbook: control_plane.yml
  tags: [control_plane]

- name: Prepare for the charts
  hosts: localhost
  gather_facts: false
  tasks:
    # Ansible skips a play on localhost without a word when --limit leaves that out, so the last play looks for this.
    - name: Note that the cluster-wide plays run
      ansible.builtin.set_fact:
        _metalpool_site_reached_localhost: true
      tags: [always]

    - name: Let a check run judge the charts against the planned control plane too
      ansible.builtin.set_fact:
        metalpool_planned_nodes: "{{ control_plane_result.planned }}"
      when: control_plane_result is defined
      tags: [always]

- name: Install node-sitter
  ansible.builtin.import_playbook: node_sitter.yml
  tags: [node_sitter]

- name: Install Stackable
  ansible.builtin.import_playbook: stackable.yml
  tags: [stackable]

- name: Install Flink
  ansible.builtin.import_playbook: flink.yml
  tags: [flink]

- name: Conclude
  hosts: all
  gather_facts: false
  run_once: true
  strategy: linear
  tasks:
    - name: Say what --limit has skipped
      ansible.builtin.debug:
        msg:
          - The control plane, node-sitter, Stackable and Flink were skipped, since they hold for the whole cluster.
          - To include them, add localhost to --limit.
      when: hostvars.localhost._metalpool_site_reached_localhost is undefined
      tags: [always]

    - name: Conclude the Nodes' part
      ansible.builtin.import_role:
        name: metalpool.k8s.nodes
        tasks_from: conclude
      when: nodes_result is defined
