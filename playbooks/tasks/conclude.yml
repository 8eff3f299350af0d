---
# The end of every role. `_metalpool_register` names its result, and `_metalpool_blame` is that result's `blame`.
- name: Look for a failure
  ansible.builtin.include_tasks: fail.yml
  when: >-
    inventory_hostname in _metalpool_blame.hosts | default({})
    or inventory_hostname == _metalpool_blame.stand_in | default(none)
