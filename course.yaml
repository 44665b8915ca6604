title: Three board problems
introduction: |
  Each problem is set on a game board. Write a program that reads the input and prints the answer.

  Check your program before you hand it in. This command runs it on the tests, and says what went wrong:

  ```
  judge run PROBLEM FILE
  ```
order: [shogi, checkers, counting]
