version: 1
description: >-
  What a shard's last owner reported outlives it. It takes a crash or a move at the wrong time.
defect: inactive-input-pins-watermark
pipeline:
  - {name: Clicks, kind: sequence, count: 12, keys: 3, every: 1s, partitions: 2}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
  verdict: hang
  blame: {cause: inactive-input-pins-watermark}
