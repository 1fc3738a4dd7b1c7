version: 1
description: Partial execution. The job waits for the prices alone, while the trades go on for ever.
pipeline:
  - {name: Trades, kind: sequence, every: 1s}
  - {name: Log, kind: sink}
  - {name: Prices, kind: create, records: [3, 5, 8]}
  - {name: Highest, kind: combine, op: max}
  - {name: Out, kind: sink}
until: Out
expect:
  state: reached
  reference: true
  records:
    Out: [8]
