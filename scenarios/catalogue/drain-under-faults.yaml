version: 1
description: The coordinator and a worker crash just as a drain begins, and the job is rescaled.
pipeline:
  - {name: Clicks, kind: sequence, keys: 4, every: 1s, partitions: 2}
  - {name: Windows, kind: window, type: fixed, size: 1m}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink, acknowledge: true}
cluster: {workers: 2}
faults:
  script:
    - {kind: crash, node: worker-1, at: 3.4s, for: 5s}
    - {kind: crash, node: coordinator, at: 3500.1ms, for: 1s}
    - {kind: rescale, at: 4s, workers: 3}
drain: 3.5s
expect: {state: drained, reference: true}
