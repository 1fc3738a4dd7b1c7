version: 1
description: A job ends when every collection is at +inf, the branch that no sink reads included.
pipeline:
  - {name: Numbers, kind: sequence, count: 20, keys: 2, partitions: 2}
  - {name: Evens, kind: filter, multiple-of: 2}
  - {name: Windows, kind: window, type: fixed, size: 10s}
  - {name: Sums, kind: combine, op: sum}
  - {name: Out, kind: sink}
  - {name: Unread, kind: call, input: Evens.rest, takes: 1m}
expect:
  state: done
  reference: true
  records:
    Out: [{key: 0, value: 20, time: 9999ms}, {key: 0, value: 70, time: 19999ms}]
