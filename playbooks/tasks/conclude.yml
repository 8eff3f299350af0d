---
# The end of a role. `_metalpool_register` names its result, and `_metalpool_blame` is that result's `blame`.
- name: Look for a failure
  ansible.builtin.include_tasks: fail.yml
  when: _metalpool_blame != {}
