---
requires_ansible: ">=2.19.0"
action_groups:
  all:
    - bmc_certificate_info
    - bmc_facts
    - hardware_info
    - node_info
    - node_state
    - placement_info
