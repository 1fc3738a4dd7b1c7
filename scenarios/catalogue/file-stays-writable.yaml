version: 1
description: The writer has finished, but never makes the file read-only, so the count never comes.
pipeline:
  - {name: Tail, kind: growing-file, script: [{append: "a\nb\n"}]}
  - {name: Count, kind: combine, op: count}
  - {name: Out, kind: sink}
expect:
  verdict: hang
  blame: {transform: Tail, cause: stalled-source-watermark}
