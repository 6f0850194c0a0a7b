name: compact
module: .
input:
  paths: [data]
  format: wholefile
  split: {min: 128MiB} # about this much goes into each part
reducers: 0
output:
  path: out
  format: sequencefile
  codec: lz4
