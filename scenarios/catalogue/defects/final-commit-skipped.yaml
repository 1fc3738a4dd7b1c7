version: 1
description: >-
  A sink takes a failed commit for a good one. It takes a storage error.
defect: final-commit-skipped
pipeline:
  - {name: Clicks, kind: sequence, count: 12, keys: 3}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
  verdict: wrong
  blame: {transform: Out, cause: final-commit-skipped}
