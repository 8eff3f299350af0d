---
# The digest is handed over here, not in the template's variables, which AWX may be set never to template.
- name: Apply the plan that an earlier step of the workflow published
  ansible.builtin.import_playbook: metalpool.k8s.nodes
  vars:
    nodes_apply_digest: >-
      {{ nodes_plan_digest | default('') | trim or undef(hint='There is no plan to apply. Launch the workflow instead.') }}
