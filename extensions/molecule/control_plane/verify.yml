---
- name: See the add-on run, and join a worker
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Find the pods on the control plane
      ansible.builtin.command: lab where addon 2
      register: addon
      changed_when: false
      failed_when: addon.stdout_lines != ['control1'] * 2

    - name: Join a worker
      ansible.builtin.command: lab join worker1
      changed_when: true

- name: Close the control plane
  ansible.builtin.import_playbook: metalpool.k8s.control_plane

- name: See the taint back and the pods moved, and lose the worker
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the taint
      ansible.builtin.command: kubectl get node control1 --output jsonpath={.spec.taints[*].key}
      register: taints
      changed_when: false
      failed_when: taints.stdout != 'node-role.kubernetes.io/control-plane'

    - name: Find the pods on the worker
      ansible.builtin.command: lab where addon 2
      register: addon
      changed_when: false
      failed_when: addon.stdout_lines != ['worker1'] * 2

    - name: Delete the worker
      ansible.builtin.command: kubectl delete node worker1
      changed_when: true

- name: Run during the outage
  ansible.builtin.import_playbook: metalpool.k8s.control_plane

- name: See the control plane stay closed
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check that nothing changed
      ansible.builtin.assert:
        quiet: true
        that:
          - control_plane_result is not changed
          - control_plane_result.lines[0] is search('closed to ordinary pods')
