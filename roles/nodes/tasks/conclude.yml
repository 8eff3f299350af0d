---
- name: Fail for what was held or could not be read
  ansible.builtin.fail:
    msg: "{{ nodes_result.failures | join('\n\n') }}"
  when: nodes_result.failures | length > 0
  run_once: true
  tags: [always]
