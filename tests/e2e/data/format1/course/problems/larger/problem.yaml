title: The larger one
compare: checker
checker: check.py
groups:
  - name: all
    points: 10
    tests:
      - generate: generators/pairs.py --most 9 --seed {seed}
