---
- name: Decide whether the control plane takes ordinary pods
  hosts: localhost
  gather_facts: false
  roles:
    - metalpool.k8s.control_plane
