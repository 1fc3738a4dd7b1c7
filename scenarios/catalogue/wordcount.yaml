version: 1
description: Counts the words of any text file on four workers, through crashes and message faults.
parameters:
  input: wordcount.txt
  output: ""
pipeline:
  - {name: Read, kind: text-file, path: "${input}"}
  - {name: Split, kind: split-words}
  - {name: Count, kind: combine, op: sum}
  - {name: Write, kind: sink, path: "${output}"}
cluster: {workers: 4}
faults:
  random: [crash, drop, delay, duplicate, reorder]
schedule: {vary: true}
expect: {reference: true, state: done}
