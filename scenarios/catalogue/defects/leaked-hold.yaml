version: 1
description: >-
  A bundle that fails never lets go of its hold. It takes a fault.
defect: leaked-hold
pipeline:
  - {name: Clicks, kind: sequence, count: 12, keys: 3, every: 1s, partitions: 2}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
  verdict: hang
  blame: {cause: leaked-hold}
