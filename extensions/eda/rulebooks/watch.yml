---
# WEBHOOK_TOKEN=... ansible-rulebook --rulebook metalpool.k8s.watch --inventory inventory.yml --env-vars WEBHOOK_TOKEN
# The watcher's watch_webhook is then http://:TOKEN@127.0.0.1:5000/. docs/alerts.md has the variables.
- name: Answer the watcher of metalpool.k8s
  hosts: all
  sources:
    - name: watcher
      eda.builtin.webhook:
        host: "{{ webhook_host | default('127.0.0.1') }}"
        port: "{{ webhook_port | default(5000) }}"
        token: "{{ WEBHOOK_TOKEN }}"
      filters:
        # This limits a playbook to the host that the change is about.
        - eda.builtin.insert_hosts_to_meta:
            host_path: payload.host

  # The first rule that matches a change is the only one to run.
  rules:
    - name: Run a playbook for a new fault
      condition: event.payload.reason in ["HardwareDegraded", "FaultFound"] and event.payload.host != ""
      actions:
        - debug:
            msg: "{{ event.payload.text }}"
        - run_playbook:
            name: "{{ fault_playbook | default('metalpool.k8s.report') }}"

    - name: Show any other change
      condition: event.payload.version == 1
      action:
        debug:
          msg: "{{ event.payload.text }}"
