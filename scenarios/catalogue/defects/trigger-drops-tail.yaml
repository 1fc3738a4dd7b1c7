version: 1
description: >-
  A trigger that fires once finishes its window, and the records after it vanish.
pipeline:
  - {name: Clicks, kind: test-stream, script: [{add: [1, 2]}, {add: [3, 4]}]}
  - {name: Pairs, kind: window, trigger: {kind: after-count, count: 2}}
  - {name: Group, kind: group-by-key}
  - {name: Out, kind: sink}
cluster: {workers: 2}
expect:
  records:
    Out: ["1,2", "3,4"]
  verdict: wrong
  blame: {transform: Group, cause: trigger-drops-tail}
