name: pagerank
module: .
params:
  damping: 0.85
steps:
  - name: load
    job: load
    input: {paths: [data]}
    reducers: 2
  - name: rank
    job: rank
    input: {step: previous}
    reducers: 2
    repeat:
      until: {counter: delta, below: 0.0001}
      max: 100
  - name: report
    job: report
    input: {step: rank}
output:
  path: out
