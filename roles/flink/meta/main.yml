---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Install the Flink operator and its deployments onto their pools.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
