---
apiVersion: v2
name: node-sitter
description: A stand-in that takes its values as node-sitter's source does, and configures nothing.
version: 0.1.6
