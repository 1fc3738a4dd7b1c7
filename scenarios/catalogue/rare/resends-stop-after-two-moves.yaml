version: 1
description: >-
  A delivery is given up. It takes a handover of its sender, two of its receiver, and the
  loss of its last copy.
defect: resends-stop-after-two-moves
pipeline:
  - {name: Clicks, kind: sequence, count: 6, keys: 3}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
