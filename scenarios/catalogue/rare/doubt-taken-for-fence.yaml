version: 1
description: >-
  A shard's new owner takes an error for a fence. It takes a handover, a commit that applies
  though its outcome is unknown, and a storage error in the read that should settle it.
defect: doubt-taken-for-fence
pipeline:
  - {name: Clicks, kind: sequence, count: 6, keys: 3}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
