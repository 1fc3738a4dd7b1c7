version: 1
description: >-
  A timer sets itself again 50,000 times after its input has ended, and then stops.
pipeline:
  - {name: Readings, kind: create, records: [{key: meter, value: 1, time: 5s}]}
  - {name: FillGaps, kind: ticker, domain: event, period: 1m, rounds: 50000}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  records:
    Out: [50000]
