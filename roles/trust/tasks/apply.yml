---
- name: Record the fingerprints that the BMCs show
  metalpool.k8s.trust:
  run_once: true
  vars:
    ansible_become: false
    ansible_connection: local
  register: trust_result
