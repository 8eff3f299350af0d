---
- name: Watch the fleet
  # Ansible takes an empty inventory for a success. This has the role refuse it, and still passes --syntax-check.
  hosts: >-
    {{ 'all' if groups.all else 'localhost' if ansible_limit is undefined
       else undef('The inventory has no hosts. Check it with: ansible-inventory --graph, and the same -i.') }}
  gather_facts: false
  run_once: true
  strategy: linear
  vars:
    ansible_become: false
    ansible_connection: local
    _metalpool_fails_later: true
  tasks:
    - name: Apply
      ansible.builtin.import_tasks: ../roles/watch/tasks/apply.yml
      tags: [watch, always]  # Or --tags health would skip it without a word.

    - name: Note the hosts at fault
      ansible.builtin.set_fact:
        _metalpool_left_to_fail: "{{ watch_result.blame | default({}) }}"
      delegate_to: "{{ hostvars.localhost.inventory_hostname }}"  # An inventory may call it 127.0.0.1.
      delegate_facts: true
      no_log: true  # With -v, Ansible would print the failure twice.
      tags: [always]

- name: Conclude
  ansible.builtin.import_playbook: plays/fail.yml
