---
# Creates what definitions/ describes. docs/awx.md lists the variables.
# It uses nothing outside this folder, so it also runs from a checkout, or from a copy with definitions of your own.
- name: Set up AWX for metalpool.k8s
  hosts: localhost
  gather_facts: false
  vars_files:
    - definitions/credential_types.yml
    - definitions/templates.yml
  vars:
    ansible_become: false
    ansible_pipelining: true
  tasks:
    - name: Look for the collection awx.awx
      ansible.builtin.fail:
        msg: "This playbook needs the collection awx.awx. Install it with: ansible-galaxy collection install awx.awx"
      # Ansible has no test for a collection. Asking for a plugin's setting loads the plugin, and calls nothing.
      when: >-
        lookup('ansible.builtin.config', 'host', plugin_type='lookup', plugin_name='awx.awx.controller_api',
               on_missing='skip', errors='ignore') is none
      tags: [always]

    # Included, since Ansible refuses a whole playbook for one module that it cannot find.
    - name: Create the objects
      ansible.builtin.include_tasks: tasks/objects.yml
      vars:
        _organization: "{{ awx_organization | default('Default') }}"
        _prefix: "{{ awx_prefix | default('metalpool') }}"
        _workflow: "{{ _prefix }} {{ awx_workflow.name }}"
        _credentials:
          cluster: "{{ awx_cluster_credential }}"
          plan: "{{ awx_plan_credential | default(awx_cluster_credential, true) }}"
          maintenance: "{{ awx_maintenance_credential | default(awx_cluster_credential, true) }}"
          read: "{{ awx_read_credential | default(awx_cluster_credential, true) }}"
          bmc: "{{ awx_bmc_credential | default('') }}"
          bmc_admin: "{{ awx_bmc_admin_credential | default('') }}"
      tags: [always]
