---
- name: Plan the whole site, with the held changes as an approval would let them through
  ansible.builtin.import_playbook: metalpool.k8s.site
  vars:
    metalpool_plan_for_approval: true
