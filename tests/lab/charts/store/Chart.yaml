---
apiVersion: v2
name: store
description: A stand-in that is written as popular charts are.
version: 1.0.0
dependencies:
  - {name: cache, version: 1.0.0, alias: sessions, condition: sessions.enabled}
