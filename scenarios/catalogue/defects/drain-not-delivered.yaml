version: 1
description: >-
  A worker that starts after the drain never hears of it. It takes a crash.
defect: drain-not-delivered
pipeline:
  - {name: Clicks, kind: sequence, keys: 3, every: 1s, partitions: 2}
  - {name: Out, kind: sink}
cluster: {workers: 2}
drain: 1500ms
expect:
  reference: true
  verdict: hang
  blame: {transform: Clicks, cause: drain-not-delivered}
