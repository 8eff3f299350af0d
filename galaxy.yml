---
namespace: metalpool
name: k8s
version: 0.1.0
readme: README.md
authors:
  - The metalpool.k8s maintainers
description: Keep Kubernetes node labels, pools and taints in line with the hardware that iLO and Redfish BMCs report.
license:
  - GPL-3.0-or-later
tags: [infrastructure, kubernetes, redfish, ilo, baremetal]
repository: https://git.example.com/metalpool/k8s
dependencies:
  kubernetes.core: ">=6.6.0"
build_ignore:
  - .ansible
  - .ansible-lint
  - .cache
  - .ci
  - .gitignore
  - .hypothesis
  - "*.tar.gz"
  - Makefile
  - extensions/molecule
  - pyproject.toml
  - tests
