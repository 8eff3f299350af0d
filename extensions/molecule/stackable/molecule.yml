---
# Labels the five Nodes, then installs four operators from an OCI registry, and a NiFi cluster.
scenario:
  name: stackable
