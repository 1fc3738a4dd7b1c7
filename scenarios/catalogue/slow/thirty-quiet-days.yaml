version: 1
description: >-
  A source has nothing for 30 days, and looks every second.
pipeline:
  - {name: Deposits, kind: sequence, count: 4, every: 1s, stall: {at: 2, for: 30d}, poll: 1s}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  records:
    Out: [4]
