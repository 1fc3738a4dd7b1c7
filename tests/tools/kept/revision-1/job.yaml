version: 1
pipeline:
  - {name: Clicks, kind: sequence, count: 20, keys: 2, every: 50ms}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink, path: counts.txt}
