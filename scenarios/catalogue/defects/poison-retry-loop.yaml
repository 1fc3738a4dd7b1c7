version: 1
description: >-
  One record fails every time, under a runner that never gives up.
pipeline:
  - {name: Orders, kind: sequence, count: 6}
  - {name: Charge, kind: call, value: 4, fails-for: forever}
  - {name: Out, kind: sink}
cluster: {workers: 2}
retries: forever
expect:
  verdict: hang
  blame: {transform: Charge, cause: poison-retry-loop}
