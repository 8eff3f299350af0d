---
# The plan is handed over here, not in the template's variables, which AWX may be set never to template.
# A workflow that plans with `nodes` has no digest of the site, and gets only the Nodes applied.
- name: Apply the plan that an earlier step of the workflow published
  ansible.builtin.import_playbook: metalpool.k8s.{{ 'site' if metalpool_plan_digest | default('') | trim else 'nodes' }}
  vars:
    # It carries the approval of the plan's held changes too.
    metalpool_apply_digest: "{{ metalpool_plan_digest | default('') | trim }}"
    nodes_apply_digest: >-
      {{ '' if metalpool_plan_digest | default('') | trim else nodes_plan_digest | default('') | trim
         or undef(hint='There is no plan to apply. Launch the workflow instead.') }}
