# What the Kattis format cannot say. `judge import` reads this file, and other judges ignore it.
format: 1
contents: 5b3f7bd7f846ca7338425c4e0cdc5ce69e1f4a1763a4d8773c5063e9ee11809a
groups:
  data/secret/1-small:
    name: small
    hint: Check the smallest numbers.
  data/secret/2-large:
    name: large
  data/secret/2-large/tests:
    name: large
