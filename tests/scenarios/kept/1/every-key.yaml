version: 1
description: Every key outside the pipeline, and every kind of scripted fault.
pipeline:
  - {name: Read, kind: sequence, count: 4, keys: 2, every: 5s}
  - {name: Sum, kind: combine, op: sum}
  - {name: Out, kind: sink}
cluster: {workers: 2, spare-workers: 3, shards: 3, queue: 5, silence: 3s}
mode: streaming
end-timers: fire
retries: forever
faults:
  random: [drop, crash]
  script:
    - {kind: crash, node: worker-1, at: 1s, for: 2s}
    - {kind: pause, node: coordinator, step: 40, for: 1s}
    - {kind: partition, node: worker-2, peer: coordinator, at: 4s, for: 1s}
    - {kind: one-way-partition, node: worker-1, peer: worker-2, at: 5s, for: 1s}
    - {kind: drop, peer: coordinator, occurrence: 3}
    - {kind: delay, at: 6s, for: 1s}
    - {kind: duplicate, at: 7s, for: 1s}
    - {kind: reorder, at: 8s, for: 1s}
    - {kind: storage-error, occurrence: 2}
    - {kind: slow-write, occurrence: 4, for: 1s}
    - {kind: unknown-commit, occurrence: 6, applied: true}
    - {kind: clock-skew, node: worker-2, at: 9s, by: -1s}
    - {kind: bundle-failure-before, occurrence: 1}
    - {kind: bundle-failure-after, occurrence: 2}
    - {kind: rescale, at: 10s, workers: 3}
schedule:
  seed: 5
  policy: pct
  vary: true
  choices: [{site: batch-size, entity: 1, occurrence: 0, value: 1}]
  deviations: [{step: 2, task: 3}]
  fair-after: {step: 900, seed: 1}
drain: 1h
cancel: {step: 100000}
until: [Out]
budget: {steps: 200000, time: 2h}
expect:
  records:
    Out: [{key: 0, value: 2}, 4]
  reference: true
  verdict: ok
  state: reached
