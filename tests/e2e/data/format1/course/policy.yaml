format: 1
weights: {sum: 0.5}
due: 2026-03-02 23:59
zone: UTC
grace: 15min
late: {penalty: 10%, per: 1d, cap: 50%}
extensions:
  s004: 2d
