---
# The same for a role that covers all of its play's hosts in one task.
- name: Conclude for the fleet
  ansible.builtin.import_tasks: conclude.yml
  # Only a failure needs each host asked. After 2.19, Ansible keeps the first batch's answer for the rest of a `serial`.
  run_once: >-
    {{ not _metalpool_blame and (ansible_play_batch == ansible_play_hosts or ansible_version.minor == 19) }}
  any_errors_fatal: true
