---
- name: Lose a disk under two pods
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run them on w1
      ansible.builtin.command: "{{ item }}"
      changed_when: true
      loop:
        - kubectl cordon w2
        - "lab deploy web '{replicas: 2}'"
        - lab where web 2
        - kubectl uncordon w2

    - name: Have the fault fenced
      ansible.builtin.include_tasks: ../tasks/run_nodes.yml
      vars:
        step: {lab: fail disk w1}

    - name: See w1 fenced, and w2 hardened
      ansible.builtin.assert:
        quiet: true
        that:
          - cluster.nodes.w1.taints | map(attribute='key') == ['hardware.metalpool/storage']
          - cluster.nodes.w2.security == 'OK' and cluster.nodes.w2.maintenance is none

- name: Replace it
  hosts: w1.example.com
  gather_facts: false
  connection: local
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    maintenance_reason: new disk
    maintenance_power_off: true
  tasks:
    - name: Take the server out
      ansible.builtin.import_role:
        name: metalpool.k8s.maintenance
        tasks_from: start

    - name: Run nodes while its BMC has no power either
      ansible.builtin.include_tasks: ../tasks/run_nodes.yml
      vars:
        step: {lab: inject down w1}

    - name: See it off, empty and left alone
      ansible.builtin.assert:
        quiet: true
        that:
          - "'(new disk), powered off' in run.stdout"
          - not cluster.nodes.w1.schedulable and cluster.nodes.w1.pods == [] and cluster.nodes.w1.health == 'Degraded'
          - cluster.nodes.w2.pods | length == 2

    - name: Change the disk, and plug the server in
      ansible.builtin.command: lab {{ item }} w1
      changed_when: true
      loop: [repair disk, clear]

    - name: Bring it back
      ansible.builtin.import_role:
        name: metalpool.k8s.maintenance
        tasks_from: end

    - name: See it in service, and its fence gone at once
      metalpool.k8s.node_info:
        label_selector: health=OK
      register: cluster
      failed_when: >-
        not (cluster.nodes.w1.ready and cluster.nodes.w1.schedulable) or cluster.nodes.w1.maintenance is not none
        or 'hardware.metalpool/storage' in cluster.nodes.w1.taints | map(attribute='key')
