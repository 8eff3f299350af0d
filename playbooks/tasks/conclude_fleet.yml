---
# Like conclude.yml, for a role that covers all of its play's hosts in one task.
- name: Fail the hosts at fault
  # Only a failure needs each host asked. After 2.19, Ansible keeps the first batch's answer for the rest of a `serial`.
  run_once: >-
    {{ not _metalpool_blame and (ansible_play_batch == ansible_play_hosts or ansible_version.minor == 19) }}
  any_errors_fatal: true
  block:
    - name: Look for hosts at fault
      ansible.builtin.include_tasks: fail.yml
      when: inventory_hostname in _metalpool_blame.hosts | default({})
      register: _metalpool_failure  # Clears what fail.yml left there in an earlier run of a role.

# No host may be at fault, or none of them may get here, as when the role is included with `run_once`.
- name: Fail in their place
  any_errors_fatal: true
  block:
    - name: Look for any other failure
      ansible.builtin.include_tasks: fail.yml
      when: _metalpool_blame != {} and _metalpool_failure.booked is undefined
      run_once: true
