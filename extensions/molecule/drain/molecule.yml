---
# Moves a Node to another pool under a PodDisruptionBudget. The first drain is killed half way.
scenario:
  name: drain
