---
# A play of its own reaches the hosts at fault without a task for any other.
- name: Fail the hosts at fault, if any
  hosts: "{{ _metalpool_blame.patterns if _metalpool_blame else [] }}"
  # With no host at fault, it is localhost's turn, and only if --limit leaves that out, the first host's.
  serial: "{{ '100%' if _metalpool_blame.hosts | default({}) else 1 }}"
  gather_facts: false
  strategy: linear
  any_errors_fatal: true  # A host's pattern also matches the members of a group of the same name.
  vars:
    _metalpool_blame: "{{ hostvars.localhost._metalpool_left_to_fail | default({}) }}"
    ansible_become: false
    ansible_connection: local
  tasks:
    - name: Fail for what went wrong
      metalpool.k8s.fail_host:
      when: inventory_hostname in _metalpool_blame.hosts or not _metalpool_blame.hosts
      throttle: 1
      tags: [always]
