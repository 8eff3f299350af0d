---
apiVersion: v2
name: assorted
description: A stand-in with objects of many kinds, to edit by hand.
version: 1.0.0
