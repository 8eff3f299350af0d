---
# Two halves, so that the site playbook can install the charts in between.
- name: Apply
  ansible.builtin.import_tasks: apply.yml

- name: Conclude
  ansible.builtin.import_tasks: conclude.yml
