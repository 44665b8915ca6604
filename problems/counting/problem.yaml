title: Counting placements
limits: {time: 6s, memory: 256MiB, output: 1MiB}
compare: exact
validator: validator.py
visualiser: visualiser.py
files: {input: word.in, output: word.out}

groups:
  - name: plain
    points: 15
    hint: >-
      One board without gaps in a small square grid, then 0 0. Check the form of the output, and that a row may stay
      without a piece.
    tests:
      - input: |
          3 3
          1 0 0
          0 1 1
          0 0 1
          0 0
      - input: |
          4 4
          1 1 0 0
          1 1 0 0
          0 0 1 0
          0 0 1 1
          0 0
      - input: |
          5 5
          1 1 0 0 0
          0 1 1 0 0
          0 1 1 1 0
          0 0 0 1 1
          0 0 0 1 1
          0 0

  - name: shapes
    points: 20
    hint: >-
      One board in a small square grid, then 0 0. A gap does not protect a piece, the first free cell of a row is not
      always the best, and fewer pieces may fit than there are rows.
    tests:
      - input: |  # a gap in a row and in a column
          3 3
          1 0 1
          0 0 0
          1 0 1
          0 0
      - input: |  # taking the first free cell of each row places only three
          4 4
          1 1 0 0
          0 1 1 0
          0 0 1 1
          1 0 0 0
          0 0
      - input: |  # every row and column has a cell, yet only two pieces fit
          5 5
          0 0 1 0 0
          0 0 1 0 0
          1 1 1 1 1
          0 0 1 0 0
          0 0 1 0 0
          0 0
      - input: |  # only the last cell
          4 4
          0 0 0 0
          0 0 0 0
          0 0 0 0
          0 0 0 1
          0 0
      - generate: generators/random_boards.py any --rows 4 --columns 4 --cells 6 --seed {seed}
      - generate: generators/random_boards.py any --rows 5 --columns 5 --seed {seed}
      - generate: generators/random_boards.py any --rows 6 --columns 6 --seed {seed}

  - name: many-boards
    points: 25
    hint: >-
      Up to 20 boards, then 0 0. Start afresh for each one. A grid has m rows and n columns, and some may be empty.
    tests:
      - input: |  # the same board twice, then the narrowest grids
          2 2
          0 1
          0 0
          2 2
          0 1
          0 0
          2 9
          1 0 1 0 1 0 1 0 1
          0 0 0 0 0 0 1 1 1
          9 2
          1 1
          0 0
          0 0
          1 0
          0 0
          0 1
          1 1
          0 0
          1 1
          0 0
      - generate: generators/random_boards.py any --boards 20 --rows 4 --columns 4 --seed {seed}
      - generate: generators/random_boards.py any holes crosses --boards 20 --rows 4 --columns 9 --seed {seed}
      - generate: generators/random_boards.py any holes crosses --boards 20 --rows 9 --columns 4 --seed {seed}
      - generate: generators/random_boards.py any --boards 20 --rows 7 --columns 7 --cells 18 --seed {seed}
        count: 2
      - generate: generators/random_boards.py any --boards 20 --rows 8 --columns 8 --cells 18 --seed {seed}

  - name: end-of-file
    points: 15
    hint: No 0 0 ends these inputs. Stop at the end of the file, and do not lose or repeat the last board.
    tests:
      - input: |  # the last line is a row of the board
          3 2
          0 1
          1 0
          0 0
      - input: |  # the last value counts
          2 3
          0 1 0
          0 0 1
      - generate: generators/random_boards.py any --rows 3 --columns 4 --unended --seed {seed}
      - generate: generators/random_boards.py any --boards 2 --rows 5 --columns 5 --unended --seed {seed}
      - generate: generators/random_boards.py any holes crosses --boards 20 --rows 6 --columns 6 --unended --seed {seed}

  - name: large
    points: 25
    hint: >-
      Grids of up to 9 by 9, with up to 40 cells. Nine pieces may fit, and a count may not fit in 16 bits.
      Go row by row instead of trying every set of cells. Between boards, clear everything, up to row 9, column 9 and
      the count for nine pieces.
    tests:
      - input: |  # nine pieces, in one way only
          9 9
          0 0 0 0 0 0 0 1 1
          0 0 0 0 0 0 1 1 0
          0 0 0 0 0 1 1 0 0
          0 0 0 0 1 1 0 0 0
          0 0 0 1 1 0 0 0 0
          0 0 1 1 0 0 0 0 0
          0 1 1 0 0 0 0 0 0
          1 1 0 0 0 0 0 0 0
          1 0 0 0 0 0 0 0 0
          0 0
      - generate: generators/random_boards.py holes crosses --boards 20 --rows 9 --columns 9 --cells 30 --seed {seed}
      - generate: generators/random_boards.py any --boards 20 --rows 9 --columns 9 --cells 16 --seed {seed}
        count: 2
      - generate: generators/random_boards.py any --boards 2 --rows 9 --columns 8 --cells 30 --seed {seed}
      - generate: generators/random_boards.py any --rows 8 --columns 9 --seed {seed}
      - generate: generators/random_boards.py even --rows 9 --columns 9 --seed {seed}
      - generate: generators/full_grids.py nines
      - generate: generators/full_grids.py shrinking
