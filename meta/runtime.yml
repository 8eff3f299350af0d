---
requires_ansible: ">=2.19.0"
action_groups:
  bmc:
    - bmc_bios
    - bmc_certificate_info
    - bmc_facts
    - bmc_power
    - hardware_info
  cluster:
    - node_info
    - node_state
    - placement_info
  # For older plays. Its members share few options, and read `username` and `password` differently.
  all:
    - bmc_bios
    - bmc_certificate_info
    - bmc_facts
    - bmc_power
    - hardware_info
    - node_info
    - node_state
    - placement_info
