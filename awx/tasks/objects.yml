---
- name: Create the credential types
  awx.awx.credential_type:
    name: "{{ item.name }}"
    description: "{{ item.description }}"
    kind: cloud
    inputs: "{{ item.inputs }}"
    injectors: "{{ item.injectors }}"
  loop: "{{ awx_credential_types }}"
  loop_control:
    label: "{{ item.name }}"
  tags: [credential_types]

- name: Check the variables
  ansible.builtin.fail:
    msg: "Set {{ _missing | join(', ') }}, as docs/awx.md describes."
  vars:
    _required: [awx_image, awx_project_url, awx_inventory, awx_cluster_credential]
    _missing: "{{ _required | zip(query('ansible.builtin.vars', *_required, default='')) | rejectattr(1) | map('first') }}"
  when: _missing | length > 0

- name: Register the execution environment
  awx.awx.execution_environment:
    name: "{{ _prefix }}"
    organization: "{{ _organization }}"
    image: "{{ awx_image }}"
    credential: "{{ awx_image_credential | default(omit) }}"

- name: Create the project
  awx.awx.project:
    name: "{{ _prefix }}"
    organization: "{{ _organization }}"
    scm_type: git
    scm_url: "{{ awx_project_url }}"
    scm_branch: "{{ awx_project_branch | default(omit) }}"
    credential: "{{ awx_project_credential | default(omit) }}"
    # AWX accepts only a playbook that it has seen in the project.
    update_project: true
    wait: true

- name: Create the job templates
  awx.awx.job_template:
    name: "{{ _prefix }} {{ item.name }}"
    description: "{{ item.description }}"
    organization: "{{ _organization }}"
    project: "{{ _prefix }}"
    playbook: awx/playbooks/{{ item.playbook | default(item.name) }}.yml
    inventory: "{{ awx_inventory }}"
    execution_environment: "{{ _prefix }}"
    credentials: "{{ [item.credentials | map('extract', _credentials), awx_extra_credentials | default([])] | flatten | select }}"
    job_type: "{{ item.job_type | default('run') }}"
    diff_mode: true
    ask_job_type_on_launch: "{{ 'job_type' in item.prompts }}"
    ask_limit_on_launch: "{{ 'limit' in item.prompts }}"
    ask_tags_on_launch: "{{ 'tags' in item.prompts }}"
    job_slice_count: "{{ awx_slices | default(1) if item.sliced | default(false) else 1 }}"
    survey_enabled: "{{ 'survey' in item }}"
    survey_spec: "{{ {'name': '', 'description': '', 'spec': item.survey} if 'survey' in item else omit }}"
  loop: "{{ awx_job_templates }}"
  loop_control:
    label: "{{ item.name }}"

- name: Create the workflow
  awx.awx.workflow_job_template:
    name: "{{ _workflow }}"
    description: "{{ awx_workflow.description }}"
    organization: "{{ _organization }}"
    ask_limit_on_launch: true
    survey_enabled: true
    survey_spec: {name: "", description: "", spec: "{{ awx_workflow.survey }}"}

- name: Create its steps
  awx.awx.workflow_job_template_node:
    workflow_job_template: "{{ _workflow }}"
    organization: "{{ _organization }}"
    lookup_organization: "{{ _organization }}"
    identifier: "{{ item.name }}"
    unified_job_template: "{{ omit if 'approval' in item else _prefix ~ ' ' ~ item.name }}"
    approval_node: "{{ item.approval | default(omit) }}"
  loop: "{{ awx_workflow.steps }}"
  loop_control:
    label: "{{ item.name }}"

# Given an approval and links at once, the module would link the approval's template too, for which AWX has no route.
- name: Link its steps
  awx.awx.workflow_job_template_node:
    workflow_job_template: "{{ _workflow }}"
    organization: "{{ _organization }}"
    identifier: "{{ item.name }}"
    success_nodes: "{{ item.on_success }}"
  loop: "{{ awx_workflow.steps }}"
  loop_control:
    label: "{{ item.name }}"

- name: Create the schedule
  awx.awx.schedule:
    name: "{{ _prefix }} {{ awx_schedule.name }}"
    organization: "{{ _organization }}"
    unified_job_template: "{{ _prefix }} {{ awx_schedule.template }}"
    rrule: "{{ awx_schedule.rrule }}"
    enabled: "{{ awx_schedule_enabled | default(false) }}"
