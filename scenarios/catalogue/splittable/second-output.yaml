version: 1
description: A splittable step has two outputs, and splits repeat nothing in either.
pipeline:
  - {name: Words, kind: create, records: [ebb, to]}
  - {name: Letters, kind: expand, checkpoint-every: 1}
  - {name: Main, kind: sink}
  - {name: Second, kind: sink, input: Letters.started}
expect:
  state: done
  reference: true
  records:
    Main: ["ebb:0", "ebb:1", "ebb:2", "to:0", "to:1"]
    Second: [ebb, to]
