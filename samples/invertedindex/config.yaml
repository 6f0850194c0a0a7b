name: invertedindex
module: .
input:
  paths: [data]
  format: keyvalue
reducers: 2
output:
  path: out
