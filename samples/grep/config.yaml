name: grep
module: .
params:
  pattern: 'status=5\d\d'
input:
  paths: [data]
reducers: 0
output:
  path: out
