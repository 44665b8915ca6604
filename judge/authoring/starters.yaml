# The small working problem that `judge new --kind KIND` writes, for each kind.
# `settings` are left out where the course has defaults for them. `files` go into the problem's folder.

program:
  about: a program that reads standard input and prints an answer
  settings:
    limits: "{time: 1s, memory: 256MiB}"
    compare: "lines  # or exact, unordered, tokens, float, numbers, checker"
  spec: |

    groups:
      - name: small
        points: 40
        hint: Try zero and negative numbers.
        tests:
          - input: "0 0\n"
          - input: "-7 4\n"
      - name: large
        points: 60
        hint: The sum may not fit in 32 bits.
        tests:
          - generate: generators/pairs.py 1000000000000 {seed}
            count: 5
  files:
    statement.md: |
      Add two numbers.

      ## Input

      One line with two integers $a$ and $b$, where $-10^{12} \le a, b \le 10^{12}$.

      ## Output

      One line with $a + b$.
    generators/pairs.py: |
      """Prints one test. The same arguments must always give the same test."""

      import sys

      from judge.kit import Random

      most, seed = map(int, sys.argv[1:])
      random = Random(seed)
      print(random.randint(-most, most), random.randint(-most, most))
  reference:
    .py: |
      a, b = map(int, input().split())
      print(a + b)
  samples: {1.in: "2 3\n", 1.ans: "5\n"}

function:
  about: Python functions, tested by calls
  spec: |
    library: stats
    allowed_languages: [python]

    groups:
      - name: examples
        points: 20
        scoring: each
        show: always
        tests:
          - {name: three numbers, call: "mean([1, 2, 4])", returns: "2.3333333"}
          - {name: no numbers, call: "mean([])", raises: ValueError}
      - name: random
        points: 80
        scoring: each
        tests:
          - {random: "mean($list($int(-1000, 1000), 1, 9))", count: 8}
  files:
    statement.md: |
      Write a function `mean(numbers)` that returns the mean of a list. It raises `ValueError` if the list is empty.
  reference:
    .py: &mean |
      def mean(numbers):
          if not numbers:
              raise ValueError("no numbers")
          return sum(numbers) / len(numbers)

unit:
  about: Python code, tested by your own unittest or pytest file
  spec: |
    library: stats
    allowed_languages: [python]

    groups:
      - name: mean
        points: 100
        scoring: each
        show: always
        tests:
          - unit: tests/test_stats.py
  files:
    statement.md: |
      Write a function `mean(numbers)` that returns the mean of a list. It raises `ValueError` if the list is empty.
    tests/test_stats.py: |
      import unittest

      from stats import mean


      class TestMean(unittest.TestCase):
          def test_three_numbers(self):
              self.assertAlmostEqual(mean([1, 2, 4]), 7 / 3)

          def test_no_numbers(self):
              with self.assertRaises(ValueError):
                  mean([])
  reference:
    .py: *mean

files:
  about: a program with command-line arguments, files and an exit status
  settings:
    compare: lines
  spec: |

    groups:
      - name: copying
        points: 100
        scoring: each
        show: always
        tests:
          - name: copies a file
            args: [in.txt, out.txt]
            given: {in.txt: data/poem.txt}
            writes: {out.txt: data/poem.txt}
          - {name: no arguments, args: [], exit: 1, matches: "(?i)usage"}
  files:
    statement.md: |
      Write a program that takes two file names as arguments, and copies the first file to the second.

      With any other number of arguments, it prints a line that starts with `Usage` and exits with status 1.
    data/poem.txt: |
      Two lines are enough
      to see a copy through.
  reference:
    .py: |
      import shutil
      import sys

      if len(sys.argv) != 3:
          print("Usage: copy FROM TO")
          sys.exit(1)
      shutil.copyfile(sys.argv[1], sys.argv[2])

memory:
  about: C functions, tested by calls and checked for bad accesses and leaks
  spec: |
    library: text
    allowed_languages: [c]

    groups:
      - name: results
        points: 60
        scoring: each
        show: always
        tests:
          - {name: a word, call: 'puts(reversed("stop"));', answer: "pots\n"}
          - {name: no letters, call: 'puts(reversed(""));', answer: "\n"}
      - name: memory
        points: 40
        memcheck: true
        tests:
          - {random: "char *word = reversed($word(3, 30)); puts(word); free(word);", count: 3}
  files:
    statement.md: |
      Write a function `char *reversed(const char *text)` that returns a reversed copy of a string.
      The caller frees the copy.
  reference:
    .c: |
      #include <stdlib.h>
      #include <string.h>

      char *reversed(const char *text) {
          size_t length = strlen(text);
          char *copy = calloc(length + 1, 1);
          for (size_t i = 0; copy && i < length; i++) copy[i] = text[length - 1 - i];
          return copy;
      }
