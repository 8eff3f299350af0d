---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Record the certificate fingerprints of BMCs, for later runs to check.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
