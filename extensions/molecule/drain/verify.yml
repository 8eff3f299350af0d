---
- name: Move w1 out of the pool that its pods select
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run two pods on w1, under a budget that lets neither go
      ansible.builtin.command: "{{ item }}"
      changed_when: true
      loop:
        - kubectl cordon w2
        - "lab deploy web '{replicas: 2, nodeSelector: {nodepool: web}}'"
        - lab where web 2
        - kubectl uncordon w2
        - kubectl create poddisruptionbudget web --selector app=web --min-available 2

    - name: See the move held for its pods
      ansible.builtin.include_tasks: ../tasks/run_nodes.yml
      vars:
        step: {options: -e w1_pool=batch, fails_with: it would displace 2 pods}

    - name: Drain, and kill the run and its worker once w1 is cordoned
      ansible.builtin.shell: |
        set -o errexit -o pipefail
        ansible-playbook -i {{ ansible_inventory_sources | last }} metalpool.k8s.nodes -e 'w1_pool=batch nodes_drain=true' >/dev/null 2>&1 &
        kubectl wait node/w1 --for 'jsonpath={.spec.unschedulable}=true' --timeout 120s
        worker=$(kubectl get lease metalpool -n kube-system -o 'jsonpath={.spec.holderIdentity}' | awk -F - '{print $(NF - 1)}')
        kill -KILL "$worker" $!
      args:
        executable: /bin/bash
      changed_when: true

    - name: Find the Node cordoned, and otherwise as it was
      metalpool.k8s.node_info:
      register: cluster
      failed_when: cluster.nodes.w1.schedulable or cluster.nodes.w1.pool != 'web' or cluster.nodes.w1.pods | length != 2

    - name: Let one pod go at a time
      ansible.builtin.command:
        argv: [kubectl, patch, poddisruptionbudget, web, --patch, '{"spec": {"minAvailable": 1}}']
      changed_when: true

    - name: Run again, which waits out the dead run's Lease
      ansible.builtin.include_tasks: ../tasks/run_nodes.yml
      vars:
        step: {options: -e w1_pool=batch -e nodes_drain=true}

    - name: Find the pods
      ansible.builtin.command: lab where web 2
      register: web
      changed_when: false

    - name: See the Node moved and uncordoned, and its pods on the other
      ansible.builtin.assert:
        quiet: true
        that:
          - "'Waiting for another run' in run.stdout"
          - cluster.nodes.w1.pool == 'batch' and cluster.nodes.w1.schedulable and cluster.nodes.w1.held == {}
          - web.stdout_lines == ['w2', 'w2']
