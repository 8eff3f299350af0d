---
galaxy_info:
  author: The metalpool.k8s maintainers
  description: Install node-sitter onto the preemptible pool.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies: []
