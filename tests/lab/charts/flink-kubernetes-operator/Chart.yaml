---
apiVersion: v2
name: flink-kubernetes-operator
description: A stand-in with the layout of the Flink operator's chart. It starts no job.
version: 1.15.0
