version: 1
description: >-
  A timer always sets itself again. Once the input has ended, each next one is due at once.
pipeline:
  - {name: Readings, kind: create, records: [{key: meter, value: 1, time: 5s}]}
  - {name: FillGaps, kind: ticker, domain: event, period: 1m}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  verdict: hang
  blame: {transform: FillGaps, cause: endless-timer-loop}
