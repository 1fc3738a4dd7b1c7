version: 1
description: One scripted fault of each kind. None changes the result.
pipeline:
  - {name: Numbers, kind: sequence, count: 60, keys: 6, every: 1s, partitions: 3}
  - {name: Windows, kind: window, type: fixed, size: 10s}
  - {name: Sums, kind: combine, op: sum}
  - {name: Out, kind: sink}
cluster: {workers: 3}
faults:
  script:
    - {kind: drop, occurrence: 2}
    - {kind: storage-error, step: 40}
    - {kind: delay, node: coordinator, at: 2s, for: 1.5s}
    - {kind: duplicate, at: 4s, for: 1s}
    - {kind: reorder, peer: coordinator, at: 6s, for: 500ms}
    - {kind: slow-write, at: 8s, for: 1s}
    - {kind: unknown-commit, at: 10s, applied: true}
    - {kind: bundle-failure-before, at: 12s}
    - {kind: bundle-failure-after, at: 14s}
    - {kind: clock-skew, node: worker-2, at: 16s, by: -3s}
    - {kind: pause, node: worker-1, at: 20s, for: 6s}
    - {kind: partition, node: worker-2, at: 28s, for: 5s}
    - {kind: one-way-partition, node: worker-3, peer: coordinator, at: 35s, for: 5s}
    - {kind: crash, node: coordinator, at: 42s, for: 2s}
    - {kind: rescale, at: 48s, workers: 5}
expect: {state: done, reference: true}
