version: 1
description: >-
  A coordinator takes a report that is two coordinators old. It takes two restarts, and a
  report that comes late but ahead of its successor.
defect: former-report-accepted
pipeline:
  - {name: Clicks, kind: sequence, count: 6, keys: 3}
  - {name: Windows, kind: window, type: fixed, size: 5s}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
