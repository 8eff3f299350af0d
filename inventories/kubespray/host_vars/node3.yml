---
# kubespray's own variables. From the first run on, dropping one here also takes it off the Node.
node_labels:
  example.com/tier: storage
node_taints:
  - "example.com/tier=storage:PreferNoSchedule"
