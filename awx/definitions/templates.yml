---
# No question has a default: AWX would send it as an extra variable, which overrides the inventory.
_node_questions: &node_questions
  - variable: nodes_approve
    question_name: Let held changes through on
    question_description: Node names, separated by commas, or all.
    type: text
    required: false
  - variable: nodes_drain
    question_name: Drain a Node whose change is held for its pods
    type: multiplechoice
    choices: ["true", "false"]
    required: false
  - variable: nodes_on_unreadable
    question_name: If a BMC cannot be read
    question_description: A workflow goes on to its approval only after a plan that did not fail.
    type: multiplechoice
    choices: [fail, warn]
    required: false

# `name` is also the playbook, unless one is given. Each of the `credentials` stands for a variable awx_*_credential.
awx_job_templates:
  - name: nodes
    description: Keep the labels, pools and taints of Nodes in line with their hardware.
    credentials: [cluster, bmc]
    prompts: [job_type, limit, tags]
    sliced: true
    survey: *node_questions

  # The workflow's two jobs are never sliced: of the slices' digests, AWX would keep only the last.
  - name: plan
    description: The first step of the workflow. Show what would change in the whole site, held changes included.
    job_type: check
    credentials: [plan, bmc]
    prompts: [limit]

  - name: apply
    description: The last step of the workflow. Carry out its plan, unless that has changed.
    credentials: [cluster, bmc]
    prompts: [limit]

  - name: report
    description: Show health, security findings, firmware, pools and pending changes.
    credentials: [read, bmc]
    prompts: [limit]
    survey:
      - variable: report_rows
        question_name: How many machines to show
        question_description: A number, or all. The most urgent come first.
        type: text
        required: false

  - name: explain
    description: Say why pods are Pending.
    credentials: [read]
    prompts: []
    survey:
      - variable: explain_namespace
        question_name: Only the pods of this namespace
        type: text
        required: false
      - variable: explain_pod
        question_name: Only this pod
        question_description: As namespace/name.
        type: text
        required: false

  # A job's files end with it, so this one only shows the lines to commit.
  - name: trust
    description: Show the BMC fingerprints that the project's file lacks, and fail for one that has changed.
    job_type: check
    credentials: []
    prompts: [limit]
    survey:
      - variable: trust_accept
        question_name: Accept a changed certificate of
        question_description: Host names, separated by commas.
        type: text
        required: false

  - name: control_plane
    description: Open or close the control plane to ordinary pods.
    credentials: [cluster]
    prompts: [job_type]
    survey:
      - variable: control_plane_workloads
        question_name: Ordinary pods on the control plane
        type: multiplechoice
        choices: [auto, allow, forbid]
        required: false
      - variable: control_plane_evict
        question_name: Evict those that already run there
        type: multiplechoice
        choices: ["true", "false"]
        required: false

  - name: stackable
    description: Put Stackable's operators and products on their pools.
    credentials: [cluster]
    prompts: [job_type]
    survey:
      - variable: stackable_release
        question_name: Release
        question_description: Such as 26.3.0.
        type: text
        required: false
      - variable: stackable_operators
        question_name: Operators
        question_description: Names such as nifi, separated by commas, or all.
        type: text
        required: false
      - &wait
        variable: metalpool_wait
        question_name: Wait until the workloads are ready
        type: multiplechoice
        choices: ["true", "false"]
        required: false

  - name: node_sitter
    description: Install node-sitter onto the preemptible pool.
    credentials: [cluster]
    prompts: [job_type]
    survey:
      - variable: node_sitter_version
        question_name: Chart version
        type: text
        required: false
      - *wait

  - name: flink
    description: Install the Flink operator and its deployments onto their pools.
    credentials: [cluster]
    prompts: [job_type]
    survey:
      - variable: flink_operator_version
        question_name: Operator version
        question_description: Such as 1.10.0.
        type: text
        required: false
      - *wait

  - name: site
    description: Bring the Nodes, the control plane and the charts in line with the inventory.
    credentials: [cluster, bmc]
    prompts: [job_type, tags]
    survey: *node_questions

  # These four are never sliced, since a roll is judged as a whole. Only a check runs without a limit.
  - name: maintenance_start
    description: Take the servers in the limit out. Check, cordon and drain them, and light their LEDs.
    credentials: &maintenance_credentials [maintenance, bmc, bmc_admin]
    prompts: [job_type, limit]
    survey:
      - &reason
        variable: maintenance_reason
        question_name: Why
        question_description: The Node records it, and the report shows it.
        type: text
        required: false
      - variable: maintenance_power_off
        question_name: Shut the server down once it is drained
        type: multiplechoice
        choices: ["true", "false"]
        required: false
      - &force_off
        variable: maintenance_force_off
        question_name: Cut the power of a server that does not shut down
        type: multiplechoice
        choices: ["true", "false"]
        required: false
      - &emptydir
        variable: maintenance_delete_emptydir
        question_name: Evict pods that lose emptyDir data by it
        type: multiplechoice
        choices: ["true", "false"]
        required: false
      - &approve
        variable: maintenance_approve
        question_name: Take out although the guards refuse
        question_description: Node names, separated by commas.
        type: text
        required: false
      - &max_nodes
        variable: maintenance_max_nodes
        question_name: How many Nodes may be out at once
        type: text
        required: false
      - &timeout
        variable: maintenance_timeout
        question_name: How long each wait may take
        question_description: Such as 45m.
        type: text
        required: false

  - name: maintenance_end
    description: Bring the servers in the limit back. Power them on, prove that they are back, and uncordon them.
    credentials: *maintenance_credentials
    prompts: [job_type, limit]
    survey:
      - &accept
        variable: maintenance_accept
        question_name: Take back whatever their hardware and pods say
        question_description: Node names, separated by commas.
        type: text
        required: false
      - *timeout

  - name: reboot
    description: Reboot the servers in the limit through their BMCs, one after the other.
    credentials: *maintenance_credentials
    prompts: [job_type, limit]
    survey: &roll_questions [*reason, *force_off, *emptydir, *approve, *accept, *max_nodes, *timeout]

  - name: harden
    description: Set the BIOS of the servers in the limit to the security baseline, with one reboot each.
    credentials: *maintenance_credentials
    prompts: [job_type, limit]
    survey: *roll_questions

# The answers and the limit reach both jobs, so that both work out the same plan.
awx_workflow:
  name: plan, approve, apply
  description: Plan the changes to the whole site, wait for a person to approve them, and apply exactly those.
  survey: *node_questions
  steps:
    - name: plan
      on_success: [approve]
    - name: approve
      approval:
        name: Apply this plan?
        description: >-
          The plan is in the previous job's output, and in its artifact metalpool_plan_summary.
          Approving it also lets the held changes through on the Nodes in metalpool_plan_approve.
        timeout: 86400
      on_success: [apply]
    - name: apply
      on_success: []

awx_schedule:
  name: nodes, hourly
  template: nodes
  rrule: DTSTART:20260101T001700Z RRULE:FREQ=HOURLY;INTERVAL=1
