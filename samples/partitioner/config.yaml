name: partitioner
module: .
input:
  paths: [data]
reducers: 4
output:
  path: out
