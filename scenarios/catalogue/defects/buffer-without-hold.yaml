version: 1
description: >-
  A buffer lets out only full batches, so the last records stay in its state.
pipeline:
  - {name: Changes, kind: sequence, count: 5}
  - {name: Batch, kind: buffer, size: 3, flush-at-end: false}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  records:
    Out: [5]
  verdict: wrong
  blame: {transform: Batch, cause: buffer-without-hold}
