version: 1
description: A drain flushes what is buffered in state, and closes sessions and the global window.
pipeline:
  - {name: Orders, kind: sequence, keys: 2, every: 1s}
  - {name: Batches, kind: buffer, size: 3, max-wait: 1h}
  - {name: Total, kind: combine, op: sum}
  - {name: Totals, kind: sink}
  - {name: Sessions, kind: window, input: Batches, type: sessions, gap: 5s}
  - {name: Lengths, kind: combine, op: count}
  - {name: Visits, kind: sink}
cluster: {workers: 2}
drain: 7.5s
expect: {state: drained, reference: true}
