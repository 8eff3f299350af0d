---
apiVersion: v2
name: web
description: A stand-in for an ordinary chart, with switches for the ways in which charts go wrong.
version: 1.0.0
