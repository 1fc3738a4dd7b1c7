version: 1
description: >-
  A worker acts on an update that a later one has overtaken. It takes a shard that changes
  hands, an update that comes late, and a coordinator with nothing more to say.
defect: stale-update-accepted
pipeline:
  - {name: Clicks, kind: sequence, count: 6, keys: 3}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
