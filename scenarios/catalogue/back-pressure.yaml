version: 1
description: A fast source and a slow step, with room for four records between them.
pipeline:
  - {name: Fast, kind: sequence, count: 600, keys: 3}
  - {name: Spread, kind: reshuffle}
  - {name: Slow, kind: call, takes: 2ms}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink}
cluster: {workers: 2, queue: 4}
expect:
  state: done
  records:
    Out: [{key: 0, value: 200}, {key: 1, value: 200}, {key: 2, value: 200}]
