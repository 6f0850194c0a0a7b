name: wordcount-rust
module: .
input:
  paths: [data]
combine: sum
reduce: sum
reducers: 2
output:
  path: out
