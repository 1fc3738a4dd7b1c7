version: 1
description: >-
  An endless source claims to be bounded, so the drain lets it run.
pipeline:
  - {name: Trades, kind: sequence, every: 1s, bounded: true}
  - {name: Out, kind: sink}
cluster: {workers: 2}
drain: 5s
expect:
  verdict: hang
  blame: {transform: Trades, cause: source-not-stopped}
