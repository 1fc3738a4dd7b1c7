version: 1
description: A drain lets a bounded source run to its end, and stops the endless one beside it.
pipeline:
  - {name: Backfill, kind: sequence, count: 6, every: 1s}
  - {name: Total, kind: combine, op: sum}
  - {name: Past, kind: sink}
  - {name: Live, kind: sequence, every: 1s}
  - {name: Present, kind: sink}
cluster: {workers: 2}
drain: 2.5s
expect:
  state: drained
  reference: true
  records:
    Past: [15]
