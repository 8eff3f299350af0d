---
# Labels a mixed fleet, schedules on the labels, and follows a fault and its repair.
scenario:
  name: default
