version: 1
description: >
  A stream that ends on a condition. Each partition ends at its pill, and what follows a pill is
  not read. One partition is idle for a minute, and one is added meanwhile.
pipeline:
  - name: Log
    kind: partitioned-log
    pill: END
    script:
      - {partition: 0, add: [1, 2], gap: 1}
      - {partition: 1}
      - {wait: 1s, partition: 0, add: [4, END, 1000]}
      - {wait: 1s, partition: 2, add: [8, END]}
      - {wait: 1m, partition: 1, add: [16, END]}
  - {name: Sum, kind: combine, op: sum}
  - {name: Out, kind: sink}
expect:
  state: done
  records: {Out: [31]}
