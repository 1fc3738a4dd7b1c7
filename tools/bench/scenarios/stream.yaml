version: 1
description: Streaming at one record a second, on four workers.
parameters: {seconds: 3600}
pipeline:
  - {name: Read, kind: sequence, count: "${seconds}", keys: 10, every: 1s}
  - {name: Minutes, kind: window, type: fixed, size: 1m}
  - {name: Sum, kind: combine, op: sum}
  - {name: Negative, kind: filter, below: 0}
  - {name: Out, kind: sink}
cluster: {workers: 4}
