library: stats
rules: {forbid: [import statistics]}
groups:
  - {name: mean, points: 30, scoring: each, tests: [{random: "mean($list($int(-999, 999), 1, 9))", count: 5}]}
  - {name: median, points: 40, scoring: each, tests: [{random: "median($list($int(-999, 999), 1, 9))", count: 8}]}
  - {name: spread, points: 20, scoring: each, tests: [{random: "spread($list($int(-999, 999), 2, 9))", count: 5}]}
  - name: examples
    points: 10
    scoring: each
    show: always
    tests:
      - {name: a mean, call: "mean([1, 2, 4])", returns: "2.3333333"}
      - {name: a median of four numbers, call: "median([9, 1, 4, 2])", returns: "3.0"}
