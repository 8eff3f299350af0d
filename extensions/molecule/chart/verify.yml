---
- name: See where the pods are
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Find each workload on its pools alone
      ansible.builtin.command: kubectl get pods --namespace web --selector app={{ item.key }} --output jsonpath={..nodeName}
      register: pods
      changed_when: false
      failed_when: pods.stdout.split() | sort != item.value
      loop:
        - {key: web, value: [services1, services1]}
        - {key: web-agent, value: [gpu1, services1]}
