---
- name: See where the operator and the deployment's pods run
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the deployment
      ansible.builtin.command: kubectl get flinkdeployment orders --namespace flink --output jsonpath={.spec}
      register: orders
      changed_when: false

    - name: Make a pod from each template, as the operator would
      ansible.builtin.command:
        argv:
          - kubectl
          - run
          - "{{ item | lower }}"
          - --namespace=flink
          - --image=registry.example.com/flink
          - --labels=app={{ item | lower }}
          - --overrides={{ (orders.stdout | from_json)[item].podTemplate | to_json }}
      changed_when: true
      loop: [jobManager, taskManager]

    - name: Find each on its pool
      ansible.builtin.command: kubectl wait pods --namespace flink --selector app={{ item.app }} --for jsonpath={.spec.nodeName}={{ item.node }}
      changed_when: false
      loop:
        - {app: flink-operator, node: services1}
        - {app: jobmanager, node: services1}
        - {app: taskmanager, node: compute1}
