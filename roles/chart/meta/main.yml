---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Install a Helm chart onto pools, having proved that its pods land there.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
