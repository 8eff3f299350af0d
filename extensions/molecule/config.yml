---
# `make molecule-NAME` starts the lab that NAME/lab.yml describes, and runs the scenario inside it.
prerun: false
ansible:
  cfg:
    defaults:
      internal_poll_interval: 0.02 # As elsewhere in the lab, to save CPU.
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
