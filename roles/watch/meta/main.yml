---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Poll the BMCs of a fleet, and keep its Nodes in line.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
