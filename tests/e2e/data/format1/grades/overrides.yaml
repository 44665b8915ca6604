format: 1
overrides:
  - student: s003
    problem: sum
    score: 45
    reason: The method is right.
