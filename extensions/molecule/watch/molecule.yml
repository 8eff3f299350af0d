---
# Watches for a moment, then leaves a watcher running while a disk fails and the inventory changes.
scenario:
  name: watch
