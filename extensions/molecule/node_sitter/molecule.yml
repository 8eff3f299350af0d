---
# Installs node-sitter from an OCI registry onto two preemptible Nodes that wait for it.
scenario:
  name: node_sitter
