version: 1
description: >-
  A delivery is acknowledged before the coordinator knows of it. It takes a race.
defect: premature-watermark
pipeline:
  - {name: Clicks, kind: sequence, count: 12, keys: 3, every: 1s, partitions: 2}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
  verdict: wrong
  blame: {cause: premature-watermark}
