---
requires_ansible: ">=2.19.0"
action_groups:
  bmc:
    - bmc_certificate_info
    - bmc_facts
    - hardware_info
  cluster:
    - node_info
    - node_state
    - placement_info
  # For older plays. Its members share few options, and read `username` and `password` differently.
  all:
    - bmc_certificate_info
    - bmc_facts
    - hardware_info
    - node_info
    - node_state
    - placement_info
