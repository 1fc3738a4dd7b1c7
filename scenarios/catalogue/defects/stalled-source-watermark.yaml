version: 1
description: >-
  One of two partitions falls silent for good, and its watermark with it. The windows wait for
  ever.
pipeline:
  - name: Clicks
    kind: sequence
    count: 12
    bounded: false
    keys: 3
    every: 1s
    partitions: 2
    stall: {at: 5, partition: 1}
    poll: 1s
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  verdict: hang
  blame: {transform: Clicks, cause: stalled-source-watermark}
