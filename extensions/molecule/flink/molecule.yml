---
# Installs the Flink operator from a classic repository, with a deployment on two pools.
scenario:
  name: flink
