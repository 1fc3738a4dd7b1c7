version: 1
description: >
  A bounded read of a log. The offsets just before each end hold no record, as after a transaction
  or compaction, and the reader must pass them all the same.
pipeline:
  - name: Log
    kind: partitioned-log
    end-offsets: [5, 3, 0]
    script:
      - {partition: 0, add: [1], gap: 2}
      - {partition: 1, add: [2], gap: 4}
      - {partition: 2, add: [1000]}
      - {wait: 1s, partition: 0, add: [4], gap: 1}
      - {partition: 1, add: [1000]}
  - {name: Sum, kind: combine, op: sum}
  - {name: Out, kind: sink}
expect:
  state: done
  records: {Out: [7]}
