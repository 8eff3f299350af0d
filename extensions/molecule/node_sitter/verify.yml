---
- name: See what node-sitter did
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the pods and the Nodes
      ansible.builtin.command: kubectl get pods,nodes --namespace node-sitter --output json
      register: listed
      changed_when: false

    - name: Find it on the preemptible Nodes alone, with its flags, and no taint left
      ansible.builtin.assert:
        that:
          - pods | map(attribute='nodeName') | sort == ['spot1', 'spot2']
          - node_sitter_kubelet_flags[0] in pods[0].initContainers[0].env | map(attribute='value', default='')
          - nodes | map(attribute='taints', default=[]) | list == [[], [], []]
      vars:
        objects: "{{ (listed.stdout | from_json)['items'] }}"
        pods: "{{ objects | selectattr('kind', '==', 'Pod') | map(attribute='spec') }}"
        nodes: "{{ objects | selectattr('kind', '==', 'Node') | map(attribute='spec') }}"
