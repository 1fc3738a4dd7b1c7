version: 1
description: >
  Partition 1 never has a record. Its watermark follows the clock once it counts as idle, so the
  first window closes, and its count is there when the drain comes.
pipeline:
  - name: Log
    kind: partitioned-log
    idle-after: 5s
    poll: 1s
    lag: 1m
    script:
      - {partition: 1}
      - {partition: 0, add: [a, b]}
      - {wait: 2m, partition: 0, add: [c]}
  - {name: Minutes, kind: window, type: fixed, size: 1m}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink}
drain: 5m
expect:
  state: drained
