---
- name: Decide whether the control plane takes ordinary pods
  hosts: localhost
  gather_facts: false
  vars:
    _metalpool_fails_briefly: true
  roles:
    - metalpool.k8s.control_plane
