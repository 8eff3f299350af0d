---
# Each part runs only where the inventory configures it, and otherwise says that it is skipped.
- name: Keep the Nodes in line with their hardware and the inventory
  # Ansible takes an empty inventory for a success. This has the role refuse it, and still passes --syntax-check.
  hosts: >-
    {{ 'all' if groups.all else 'localhost' if ansible_limit is undefined
       else undef('The inventory has no hosts. Check it with: ansible-inventory --graph, and the same -i.') }}
  gather_facts: false
  run_once: true
  strategy: linear
  vars:
    _metalpool_fails_later: true
  tasks:
    - name: Apply, and leave what was held or unreadable for the end
      ansible.builtin.import_role:
        name: metalpool.k8s.nodes
        tasks_from: apply
      tags: [nodes]

    - name: Note the hosts at fault, and the planned pools for the charts
      ansible.builtin.set_fact:
        _metalpool_left_to_fail: "{{ nodes_result.blame | default({}) }}"
        metalpool_planned_nodes: "{{ nodes_result.planned | default({}) }}"
      delegate_to: "{{ hostvars.localhost.inventory_hostname }}"  # An inventory may call it 127.0.0.1.
      delegate_facts: true
      no_log: true  # With -v, Ansible would print the failure twice.
      tags: [always]

- name: Stop at once for bad input, or a cluster that cannot be used
  ansible.builtin.import_playbook: plays/fail.yml
  vars:
    _metalpool_is_last: false

- name: Open or close the control plane
  ansible.builtin.import_playbook: control_plane.yml
  tags: [control_plane]

- name: Prepare for the charts
  hosts: localhost
  gather_facts: false
  tasks:
    # Ansible skips a play on localhost without a word when --limit leaves that out, so a later play looks for this.
    - name: Note that the cluster-wide plays run
      ansible.builtin.set_fact:
        _metalpool_site_reached_localhost: true
      tags: [always]

    - name: Let a check run judge the charts against the planned control plane too
      ansible.builtin.set_fact:
        metalpool_planned_nodes: "{{ control_plane_result.planned }}"
      when: control_plane_result is defined
      no_log: true  # With -v, Ansible would print every planned label.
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

- name: Say what --limit has skipped, if anything
  hosts: "{{ [] if hostvars.localhost._metalpool_site_reached_localhost | default(false) else 'all' }}"
  gather_facts: false
  run_once: true
  strategy: linear
  tasks:
    - name: Name the skipped parts
      ansible.builtin.debug:
        msg: >-
          The control plane, node-sitter, Stackable and Flink were skipped, since they hold for the whole cluster.
          To include them, add localhost to --limit.
      when: ansible_run_tags | intersect(['all', 'control_plane', 'node_sitter', 'stackable', 'flink']) | length > 0
      tags: [always]

- name: Conclude
  ansible.builtin.import_playbook: plays/fail.yml
