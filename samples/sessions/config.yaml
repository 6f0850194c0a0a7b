name: sessions
module: .
input:
  paths: [data]
group_by: 1
reducers: 2
output:
  path: out
