name: Sum of two
uuid: 410ea725-1e8e-5657-b323-546fa4cd13a1
type: scoring
validation: default
validator_flags: case_sensitive
limits:
  memory: 128
  output: 8
grading:
  show_test_data_groups: true
