---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Report on the hardware, Nodes and pools of a fleet.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
