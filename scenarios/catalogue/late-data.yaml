version: 1
description: >
  Early, on-time and late panes of one window, from a scripted stream. The last record comes after
  the allowed lateness and is dropped.
pipeline:
  - name: Scores
    kind: test-stream
    script:
      - {add: [{value: 1, time: 1s}, {value: 2, time: 2s}]}
      - {wait: 2h, add: [{value: 4, time: 3s}], watermark: 1m}
      - {add: [{value: 8, time: 4s}], watermark: 5m}
      - {add: [{value: 16, time: 5s}]}
  - name: Minutes
    kind: window
    type: fixed
    size: 1m
    lateness: 1m
    accumulation: accumulating
    trigger:
      kind: after-watermark
      early: {kind: after-processing-time, delay: 1h}
      late: {kind: after-count, count: 1}
  - {name: Total, kind: combine, op: sum}
  - {name: Out, kind: sink}
expect:
  state: done
  records:
    Out: [3, 7, 15]
