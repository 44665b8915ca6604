title: Three board problems
introduction: |
  Each problem is set on a game board. Write a program that reads the input and prints the answer.

  [Check your program](how-to-check.html) before you hand it in. The check runs it on the samples, and says what went
  wrong.
order: [shogi, checkers, counting]
