version: 1
description: >-
  The coordinator never repeats its stop. It takes a lost message.
defect: stop-handshake-stuck
pipeline:
  - {name: Clicks, kind: sequence, count: 3}
  - {name: Out, kind: sink}
cluster: {workers: 3}
expect:
  reference: true
  verdict: hang
  blame: {cause: stop-handshake-stuck}
