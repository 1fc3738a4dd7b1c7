version: 1
description: >-
  A worker ignores a watermark that moves while it commits a bundle. It takes a race.
defect: missed-wakeup
pipeline:
  - {name: Clicks, kind: sequence, count: 4, keys: 2}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
  - {name: Views, kind: sequence, count: 4, every: 1ms}
  - {name: Log, kind: sink}
cluster: {workers: 2}
expect:
  reference: true
  verdict: hang
  blame: {transform: Group, cause: missed-wakeup}
