version: 1
description: >-
  A recovery loses the deliveries that its shard still owes. It takes a handover with a
  delivery under way, and two storage errors in a row.
defect: scan-resumed-too-late
pipeline:
  - {name: Clicks, kind: sequence, count: 6, keys: 3}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
