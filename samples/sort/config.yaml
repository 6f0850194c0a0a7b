# A sort needs no module: the parts hold the lines in key order, first part first.
# Input: key<TAB>value lines.
name: sort
input:
  paths: [data]
  format: keyvalue
partition: total
reducers: 2
output:
  path: out
