# Word count from SequenceFiles to SequenceFiles.
# Input: (LongWritable, Text line), as `mrhost convert --to sequencefile` writes them.
name: seqfile
module: ../wordcount
input:
  paths: [data]
  format: sequencefile
combine: sum
reduce: sum
reducers: 2
output:
  path: out
  format: sequencefile
  key: Text
  value: LongWritable
  compression: block
  codec: default
