---
# Creates what definitions/ describes. docs/awx.md lists the variables.
- name: Set up AWX for metalpool.k8s
  hosts: localhost
  gather_facts: false
  vars_files:
    - definitions/credential_types.yml
    - definitions/templates.yml
  vars:
    ansible_become: false
    ansible_pipelining: true
    awx_organization: Default
    awx_prefix: metalpool
    awx_read_credential: "{{ awx_cluster_credential }}"
    awx_extra_credentials: []
    awx_slices: 1
    awx_schedule_enabled: false
    _required: [awx_image, awx_project_url, awx_inventory, awx_cluster_credential]
    _credentials:
      cluster: "{{ awx_cluster_credential }}"
      read: "{{ awx_read_credential }}"
      bmc: "{{ awx_bmc_credential | default('') }}"
  tasks:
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
        _missing: "{{ _required | reject('in', query('ansible.builtin.varnames', '^awx_')) }}"
      when: _missing | length > 0

    - name: Register the execution environment
      awx.awx.execution_environment:
        name: "{{ awx_prefix }}"
        organization: "{{ awx_organization }}"
        image: "{{ awx_image }}"
        credential: "{{ awx_image_credential | default(omit) }}"

    - name: Create the project
      awx.awx.project:
        name: "{{ awx_prefix }}"
        organization: "{{ awx_organization }}"
        scm_type: git
        scm_url: "{{ awx_project_url }}"
        scm_branch: "{{ awx_project_branch | default(omit) }}"
        credential: "{{ awx_project_credential | default(omit) }}"
        # AWX accepts only a playbook that it has seen in the project.
        update_project: true
        wait: true

    - name: Create the job templates
      awx.awx.job_template:
        name: "{{ awx_prefix }} {{ item.name }}"
        description: "{{ item.description }}"
        organization: "{{ awx_organization }}"
        project: "{{ awx_prefix }}"
        playbook: awx/playbooks/{{ item.playbook | default(item.name) }}.yml
        inventory: "{{ awx_inventory }}"
        execution_environment: "{{ awx_prefix }}"
        credentials: "{{ item.credentials | map('extract', _credentials) | select + awx_extra_credentials }}"
        job_type: "{{ item.job_type | default('run') }}"
        diff_mode: true
        ask_job_type_on_launch: "{{ 'job_type' in item.prompts }}"
        ask_limit_on_launch: "{{ 'limit' in item.prompts }}"
        ask_tags_on_launch: "{{ 'tags' in item.prompts }}"
        job_slice_count: "{{ awx_slices if item.sliced | default(false) else 1 }}"
        survey_enabled: "{{ 'survey' in item }}"
        survey_spec: "{{ {'name': '', 'description': '', 'spec': item.survey} if 'survey' in item else omit }}"
      loop: "{{ awx_job_templates }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Create the workflow
      awx.awx.workflow_job_template:
        name: "{{ awx_prefix }} {{ awx_workflow.name }}"
        description: "{{ awx_workflow.description }}"
        organization: "{{ awx_organization }}"
        ask_limit_on_launch: true
        survey_enabled: true
        survey_spec: {name: "", description: "", spec: "{{ awx_workflow.survey }}"}

    - name: Create its steps, the last one first
      awx.awx.workflow_job_template_node:
        workflow_job_template: "{{ awx_prefix }} {{ awx_workflow.name }}"
        organization: "{{ awx_organization }}"
        lookup_organization: "{{ awx_organization }}"
        identifier: "{{ item.name }}"
        unified_job_template: "{{ omit if 'approval' in item else awx_prefix ~ ' ' ~ item.name }}"
        approval_node: "{{ item.approval | default(omit) }}"
        success_nodes: "{{ item.on_success }}"
      loop: "{{ awx_workflow.steps | reverse }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Create the schedule
      awx.awx.schedule:
        name: "{{ awx_prefix }} {{ awx_schedule.name }}"
        organization: "{{ awx_organization }}"
        unified_job_template: "{{ awx_prefix }} {{ awx_schedule.template }}"
        rrule: "{{ awx_schedule.rrule }}"
        enabled: "{{ awx_schedule_enabled }}"
