---
# The password comes from BMC_PASSWORD.
bmc_username: monitor
# Only the bastion can reach the iLOs. Drop this if the controller can.
bmc_via: bastion1

metalpool_pools:
  - name: workers
    match: {node.role: worker}
