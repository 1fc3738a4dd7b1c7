version: 1
description: A stream that is lost after more than 100,000 steps, to one failed bundle.
defect: leaked-hold
pipeline:
  - {name: Read, kind: sequence, count: 5000, keys: 10, every: 1s}
  - {name: Minutes, kind: window, type: fixed, size: 1m}
  - {name: Sum, kind: combine, op: sum}
  - {name: Out, kind: sink}
cluster: {workers: 4}
faults:
  script:
    - {kind: bundle-failure-after, at: 4950s}
