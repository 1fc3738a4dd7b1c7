version: 1
description: >
  A stream that ends on a condition. The file grows in pieces that cut lines in two, is rotated,
  and gets a last line without a newline just as it turns read-only.
pipeline:
  - name: Tail
    kind: growing-file
    script:
      - {append: "\uFEFFone\r\ntw"}
      - {wait: 1s, append: "o\n\nthree"}
      - {wait: 1s, rotate: true, append: "four\n"}
      - {wait: 1s, append: five, read-only: true}
  - {name: Out, kind: sink}
expect:
  state: done
  records:
    Out:
      - {value: one, time: 0s}
      - {value: two, time: 1s}
      - {value: "", time: 2s}
      - {value: three, time: 3s}
      - {value: four, time: 4s}
      - {value: five, time: 5s}
