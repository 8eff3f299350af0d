---
# Installs a chart from an OCI registry, with its Deployment on one pool and its DaemonSet on two.
scenario:
  name: chart
