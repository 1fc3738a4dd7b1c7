version: 1
description: Every kind of transform and trigger, with each of its keys.
parameters: {greeting: hello}
pipeline:
  - {name: Impulse, kind: impulse}
  - {name: Set, kind: map, op: set, text: "${greeting} $${there}"}
  - {name: Text, kind: text-file, text: "ebb flow\nflow\n"}
  - name: Tail
    kind: growing-file
    path: app.log
    poll: 1s
    step: 2s
    arrival-time: false
    script:
      - {append: "one\ntw"}
      - {wait: 3s, append: "o\n"}
      - {wait: 3s, truncate: true, append: "three\n"}
      - {wait: 3s, rotate: true, append: "four\n", read-only: true}
  - name: Log
    kind: partitioned-log
    brokers: "localhost:9092"
    topic: tides
    client-config: client.properties
    pill: END
    partitions: 2
    poll: 1s
    lag: 1s
    idle-after: 1m
    script:
      - {partition: 0, add: [a, {key: k, value: b, time: 1s}, END], gap: 1}
      - {wait: 2s, partition: 1, add: [END]}
  - {name: Fixed log, kind: partitioned-log, end-offsets: [1], script: [{add: [c, d]}]}
  - {name: All, kind: flatten, input: [Set, Text, Tail, Log, Fixed log]}
  - {name: Words, kind: split-words}
  - {name: Dealt, kind: reshuffle}
  - {name: Count, kind: combine, op: count}
  - {name: Counts, kind: sink, acknowledge: true}

  - {name: Rates, kind: create, records: [7, {key: k, value: !!binary OA==, time: 1s}]}
  - name: Numbers
    kind: sequence
    count: 12
    keys: 2
    start: 10s
    step: 20s
    every: 100ms
    partitions: 2
    bounded: true
    stall: {at: 5, for: 1s, partition: 1}
    poll: 500ms
    watermark: true
    finishes: true
  - {name: Triple, kind: map, op: multiply, by: 3}
  - {name: Some, kind: filter, multiple-of: 2, below: 30, contains: "1"}
  - {name: Ticks, kind: ticker, domain: event, period: 1s, rounds: 2}
  - {name: Keyed, kind: key-by, modulo: 3, input: Some.rest}
  - {name: Later, kind: timestamps, unit: 1s, shift: 1m}
  - {name: Slow, kind: call, value: 3, takes: 10ms, failures: 1, fails-for: 0s}
  - {name: Joined, kind: side-join, side: Rates, by-key: false}
  - name: Twice
    kind: expand
    count: 2
    side: Rates
    bounded: true
    checkpoint-every: 1
    resume-after: 10ms
    stuck-at: 5
    await-finalization: false
  - {name: One key, kind: key-by, constant: all, input: [Twice, Twice.started]}
  - {name: Sliding, kind: window, type: sliding, size: 2m, period: 1m, offset: 5s}
  - {name: Batches, kind: buffer, size: 4, max-wait: 1s, flush-at-end: true, hold: true}
  - {name: Sessions, kind: window, type: sessions, gap: 30s, output-time: latest}
  - {name: Groups, kind: group-by-key}
  - {name: Grouped, kind: sink}

  - name: Script
    kind: test-stream
    script:
      - {add: [{value: 1, time: 1s}, {value: 2, time: 2s}]}
      - {wait: 10s, watermark: 1m}
      - {add: [{value: 3, time: 3s}]}
  - name: Panes
    kind: window
    type: fixed
    size: 1m
    lateness: 1h
    accumulation: accumulating
    trigger:
      kind: after-each
      of:
        - {kind: after-any, of: [never, {kind: after-all, of: [always, {kind: after-count, count: 2}]}]}
        - kind: or-finally
          of: {kind: repeatedly, of: {kind: after-processing-time, delay: 1s, align-period: 5s, align-offset: 1s}}
          until: {kind: after-count, count: 1}
        - {kind: after-watermark, early: always, late: {kind: after-count, count: 1}}
  - {name: Greatest, kind: combine, op: max}
  - {name: Greatest so far, kind: sink}
