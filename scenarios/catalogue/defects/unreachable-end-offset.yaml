version: 1
description: >-
  The last offset of a range holds no record, and the reader waits for it.
pipeline:
  - {name: Topics, kind: create, records: [orders]}
  - {name: Consume, kind: expand, count: 5, stuck-at: 4}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  verdict: hang
  blame: {transform: Consume, cause: unreachable-end-offset}
