version: 1
description: An hour of streaming at one record a second, on four workers.
pipeline:
  - {name: Read, kind: sequence, count: 3600, keys: 10, every: 1s}
  - {name: Minutes, kind: window, type: fixed, size: 1m}
  - {name: Sum, kind: combine, op: sum}
  - {name: Out, kind: sink}
cluster: {workers: 4}
