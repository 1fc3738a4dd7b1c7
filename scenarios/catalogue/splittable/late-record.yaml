version: 1
description: A splittable step passes a late record on. The grouping after it is what drops it.
pipeline:
  - name: Words
    kind: test-stream
    script:
      - {add: [{value: in, time: 10s}], watermark: 1h}
      - {add: [{value: out, time: 20s}]}
  - {name: Minutes, kind: window, type: fixed, size: 1m}
  - {name: Letters, kind: expand}
  - {name: All, kind: sink}
  - {name: Group, kind: group-by-key, input: Letters}
  - {name: OnTime, kind: sink}
expect:
  state: done
  records:
    All: ["in:0", "in:1", "out:0", "out:1", "out:2"]
    OnTime: ["in:0,in:1"]
