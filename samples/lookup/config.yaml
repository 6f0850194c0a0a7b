name: lookup
module: .
params:
  missing: unknown
side_files:
  table: data/table.txt
input:
  paths: [data/events.txt]
  format: keyvalue
  split: {min: 512MiB} # every task loads the table, so few tasks are best
reducers: 0
output:
  path: out
