---
- name: Check the labels, and schedule on them
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the Nodes
      metalpool.k8s.node_info:
      register: cluster

    - name: Compare the labels with the hardware
      ansible.builtin.assert:
        quiet: true
        that:
          - cluster.nodes.gpu1.labels['hardware.metalpool/gpu-count'] == '2'
          - (cluster.nodes.data1.health, cluster.nodes.data1.security) == ('OK', 'OK')
          - (cluster.nodes.data2.health, cluster.nodes.data2.security) == ('Degraded', 'Degraded')
          - cluster.nodes.data1.labels.rack == '12'
          - cluster.nodes.vm1.health is none and cluster.nodes.vm1.labels.virtual == 'true'

    - name: Deploy pods that ask for a healthy Node
      ansible.builtin.command:
        argv: [lab, deploy, web, "{replicas: 3, nodeSelector: {health: OK}}"]
      changed_when: true

    - name: Find them on the only healthy Node
      ansible.builtin.command: lab where web 3
      register: web
      changed_when: false
      failed_when: web.stdout_lines != ['data1'] * 3

    - name: Fail a fan
      ansible.builtin.command: lab fail fan data1
      changed_when: true

- name: Label again
  ansible.builtin.import_playbook: metalpool.k8s.nodes

- name: See the label flip, and mend the fan
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the Node
      metalpool.k8s.node_info:
        names: [data1]
      register: cluster
      failed_when: cluster.nodes.data1.health != 'Degraded'

    - name: Repair the fan
      ansible.builtin.command: lab repair fan data1
      changed_when: true

- name: Label once more
  ansible.builtin.import_playbook: metalpool.k8s.nodes

- name: See the label flip back
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the Node
      metalpool.k8s.node_info:
        names: [data1]
      register: cluster
      failed_when: cluster.nodes.data1.health != 'OK'
