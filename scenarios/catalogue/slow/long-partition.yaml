version: 1
description: >-
  The coordinator is cut off from every worker for 30 days.
pipeline:
  - {name: Clicks, kind: sequence, count: 6, keys: 2, every: 1s}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
faults:
  script:
    - {kind: partition, node: coordinator, at: 2500ms, for: 30d}
expect:
  records:
    Out: [3, 3]
