version: 1
description: Partition 1 never gets its pill. Having nothing more to read is not the end.
pipeline:
  - name: Log
    kind: partitioned-log
    pill: END
    partitions: 3
    script:
      - {partition: 0, add: [1, END]}
      - {partition: 1, add: [2, 4]}
      - {partition: 2, add: [END]}
  - {name: Sum, kind: combine, op: sum}
  - {name: Out, kind: sink}
expect:
  verdict: hang
  blame: {transform: Log, cause: stalled-source-watermark}
