title: Sum of two
limits: {time: 2s, memory: 128MiB}
compare: tokens
validator: validate.py
groups:
  - name: small
    points: 40
    hint: Check the smallest numbers.
    tests:
      - input: "1 1\n"
  - name: large
    points: 60
    scoring: each
    requires: [small]
    tests:
      - generate: generators/pairs.py --most 1000000 --seed {seed}
        count: 2
