title: The average of three
compare: numbers
tolerance: 0.01
tolerance_kind: absolute
allow_prompts: true
groups:
  - name: examples
    points: 40
    scoring: each
    show: always
    tests:
      - {name: a whole average, input: "1\n2\n3\n"}
      - {name: an average with decimals, input: "1\n2\n4\n"}
  - name: others
    points: 60
    scoring: each
    show: after_due
    tests:
      - {name: negative numbers, input: "-7\n-8\n-12\n"}
      - {name: zeros, input: "0\n0\n5\n"}
