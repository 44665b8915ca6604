title: A stack
library: stack
groups:
  - name: behaviour
    points: 100
    scoring: each
    show: always
    tests:
      - unit: tests/test_stack.py
