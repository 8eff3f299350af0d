---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Open or close the control plane to ordinary pods.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
