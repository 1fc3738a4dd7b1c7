version: 1
description: >-
  A call without a timeout never returns.
pipeline:
  - {name: Orders, kind: sequence, count: 6, keys: 3}
  - {name: Deal, kind: reshuffle}
  - {name: Lookup, kind: call, value: 4, takes: forever}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  verdict: hang
  blame: {transform: Lookup, cause: blocked-call}
