---
- name: Trust the BMCs of the play's hosts
  run_once: true
  vars:
    ansible_become: false
    ansible_connection: local
  block:
    - name: Record the fingerprints that the BMCs show
      metalpool.k8s.trust:
      register: trust_result

    - name: Show what is new
      ansible.builtin.debug:
        msg: "{{ trust_result.table }}"

    - name: Fail for what has changed or could not be reached
      ansible.builtin.fail:
        msg: "{{ trust_result.failures | join('\n\n') }}"
      when: trust_result.failures | length > 0
