version: 1
description: >
  A processing-time timer is still set when its input ends.
  This policy discards it, and says so.
pipeline:
  - {name: Start, kind: create, records: [go]}
  - {name: Heartbeat, kind: ticker, domain: processing, period: 1h, rounds: 3}
  - {name: Out, kind: sink}
end-timers: discard
expect:
  state: done
  records:
    Out: []
