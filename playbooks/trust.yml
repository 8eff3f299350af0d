---
- name: Record the fingerprints of the BMCs' certificates
  # Ansible takes an empty inventory for a success. This has the role refuse it, and still passes --syntax-check.
  hosts: >-
    {{ 'all' if groups.all else 'localhost' if ansible_limit is undefined else undef('The inventory has no hosts.') }}
  gather_facts: false
  # On the play, so that Ansible also checks the role's arguments once, and not once per host.
  run_once: true
  strategy: linear
  vars:
    ansible_become: false
    ansible_connection: local
  roles:
    - role: metalpool.k8s.trust
      tags: [trust]
