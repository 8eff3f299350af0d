---
# Grows a cluster from one tainted control-plane Node, whose add-on is Pending, to one with a worker.
scenario:
  name: control_plane
  test_sequence:
    - prepare
    - converge
    - idempotence
    - verify
