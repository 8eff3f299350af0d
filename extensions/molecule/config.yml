---
# `make molecule-NAME` starts the lab that NAME/lab.yml describes, and runs the scenario inside it.
prerun: false
ansible:
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${ANSIBLE_INVENTORY}
scenario:
  test_sequence:
    - converge
    - idempotence
    - verify
