version: 1
description: >-
  A shard is recovered without its timers. It takes a crash or a move.
defect: pending-work-dropped
pipeline:
  - {name: Orders, kind: create, records: [{key: ada, value: 1}]}
  - {name: Reminders, kind: ticker, domain: processing, period: 1s, rounds: 5}
  - {name: Out, kind: sink}
cluster: {workers: 2}
end-timers: wait
expect:
  reference: true
  verdict: wrong
  blame: {transform: Reminders, cause: pending-work-dropped}
