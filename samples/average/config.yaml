name: average
module: .
input:
  paths: [data]
reducers: 2
output:
  path: out
