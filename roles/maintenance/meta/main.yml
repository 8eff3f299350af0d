---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Take a server out for maintenance, and bring it back.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
