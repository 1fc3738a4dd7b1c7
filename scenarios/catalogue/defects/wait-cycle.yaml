version: 1
description: >-
  Elements that wait for a side input hold back the source of that very side input.
defect: wait-cycle
pipeline:
  - {name: Prices, kind: sequence, count: 40, every: 1s}
  - {name: Compare, kind: expand, count: 1, side: Prices}
  - {name: Out, kind: sink}
cluster: {workers: 2, queue: 2}
expect:
  reference: true
  verdict: hang
  blame: {cause: wait-cycle}
