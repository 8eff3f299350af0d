---
# Hardens a BIOS, then replaces a disk in a server that is off, while the schedule goes on running nodes.
scenario:
  name: maintenance
