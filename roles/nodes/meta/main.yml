---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Keep the labels, pools and taints of Nodes in line with their hardware.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
