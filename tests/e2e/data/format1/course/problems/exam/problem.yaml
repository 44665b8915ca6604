title: Exam
groups:
  - name: all
    points: 1
    tests:
      - input: "1\n"
        answer: "1\n"
