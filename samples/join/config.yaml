name: join
module: .
input:
  - {tag: customers, paths: [data/customers.txt], format: keyvalue}
  - {tag: orders, paths: [data/orders.seq], format: sequencefile}
group_by: 1
reducers: 2
output:
  path: out
