---
- name: See where the pods are
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Find each controller on the operators' pool
      ansible.builtin.command: kubectl get pods --all-namespaces --selector app={{ item }} --output jsonpath={..nodeName}
      register: pods
      changed_when: false
      failed_when: pods.stdout not in ['operators1', 'operators2']
      loop: [commons-operator-deployment, secret-operator, listener-operator-csi-provisioner, nifi-operator-deployment]

    - name: Find each CSI node driver on exactly the workload Nodes
      ansible.builtin.command: kubectl get pods --all-namespaces --selector app={{ item }} --output jsonpath={..nodeName}
      register: pods
      changed_when: false
      failed_when: pods.stdout.split() | sort != ['workloads1', 'workloads2']
      loop: [secret-operator-csi-node-driver, listener-operator-csi-node-driver]

    - name: Find NiFi's pods running on the workload Nodes
      ansible.builtin.command: >-
        kubectl get pods --selector app.kubernetes.io/instance=flows --field-selector status.phase=Running
        --output jsonpath={..nodeName}
      register: pods
      changed_when: false
      failed_when: pods.stdout.split() | select('in', ['workloads1', 'workloads2']) | list | length != 2

    - name: Find NiFi bound to the workload pool
      ansible.builtin.command: kubectl get nificluster flows --output jsonpath={.spec.nodes.config.affinity.nodeSelector}
      register: selector
      changed_when: false
      failed_when: "selector.stdout | from_json != {'nodepool': 'stackable-workloads'}"
