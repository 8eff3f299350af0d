---
# Included only for the hosts that are to fail, so whatever selected the role has selected these tasks.
- name: Fail, and leave what a rescue expects
  tags: [always]
  vars:
    ansible_become: false
    ansible_connection: local
  block:
    - name: Fail for what went wrong
      metalpool.k8s.fail_host:
      throttle: 1
  always:
    - name: Keep the whole message for the play's own tasks
      ansible.builtin.set_fact:
        _metalpool_failure: {booked: true}
        ansible_failed_task: "{{ ansible_failed_task | default({'name': 'Fail for what went wrong'}) }}"
        ansible_failed_result: "{{ _metalpool_failed | combine(_metalpool_stopped) }}"
        "{{ _metalpool_register }}": "{{ _metalpool_result | combine(_metalpool_stopped) }}"
      vars:
        _metalpool_result: "{{ lookup('ansible.builtin.vars', _metalpool_register) }}"
        _metalpool_failed: {failed: true, changed: false, msg: "{{ _metalpool_blame.msg }}"}
        _metalpool_stopped: "{{ _metalpool_result | combine({'failed': true}) if _metalpool_blame.stops else {} }}"
      run_once: "{{ _metalpool_blame.run_once }}"
      no_log: true  # With -v, Ansible would print it all again.
