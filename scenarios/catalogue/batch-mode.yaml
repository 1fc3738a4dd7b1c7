version: 1
description: In batch mode, each output stays at -inf until its transform has finished.
pipeline:
  - {name: Readings, kind: sequence, count: 12, keys: 2}
  - {name: Windows, kind: window, type: sliding, size: 8s, period: 4s}
  - {name: Highest, kind: combine, op: max}
  - {name: Whole, kind: window}
  - {name: All, kind: group-by-key}
  - {name: Out, kind: sink}
mode: batch
expect:
  state: done
  reference: true
  records:
    Out: [{key: 0, value: "10,10,2,6"}, {key: 1, value: "11,11,3,7"}]
