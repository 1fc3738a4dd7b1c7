version: 1
description: >-
  A service is down for 30 days. The bundle that calls it is retried until it is back.
pipeline:
  - {name: Orders, kind: sequence, count: 4}
  - {name: Charge, kind: call, value: 2, fails-for: 30d}
  - {name: Total, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
retries: forever
expect:
  records:
    Out: [4]
