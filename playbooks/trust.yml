---
- name: Record the fingerprints of the BMCs' certificates
  # Ansible itself takes an empty inventory for a success.
  hosts: >-
    {{ 'all' if groups.all else undef(hint='The inventory has no hosts. Check the path after -i, and that it parses.') }}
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
