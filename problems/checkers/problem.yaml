title: Chinese checkers
limits: {time: 2s, memory: 256MiB, output: 8MiB}
compare: exact
validator: validator.py
visualiser: visualiser.py

# In the pictures, @ is the selected piece, o a piece, . an empty cell and ? room for a spare piece.
# Only the last group prints numbers of two digits, so that sorting them as text costs one group.
groups:
  - name: steps
    points: 15
    hint: >-
      One case, in which no jump is possible. A step goes left, right or forward, and stays on the board.
    tests:
      - generate: |  # every neighbour is empty
          generators/drawn.py
          ?????
          ?????
          .....
          .....
          ..@..
          .....
          ?????
          ?????
      - generate: |  # every jump is blocked, or would leave the board
          generators/drawn.py
          ????
          ????
          .o..
          oo..
          o@..
          ....
          ????
      - generate: |  # the top right corner
          generators/drawn.py
          ..@
          ...
          ???
          ???
          ???
          ???
      - generate: generators/random_cases.py steps --rows 12 --columns 5 --seed {seed}
        count: 2

  - name: jumps
    points: 20
    hint: >-
      One case, in which no step is possible and every smallest count is 1. A jump goes over one piece of either
      player, in one of five directions, and never backward. Sort by row downward, then by column upward.
    tests:
      - generate: |  # all five jumps
          generators/drawn.py
          ?????
          ?????
          .....
          .....
          .ooo.
          .o@o.
          .ooo.
          .....
          ?????
      - generate: |  # no jump goes over two pieces
          generators/drawn.py
          .......
          ...o...
          ..ooo..
          .oo@oo.
          ..ooo..
          ???????
          ???????
          ???????
      - generate: generators/random_cases.py jumps --rows 13 --columns 7 --seed {seed}
        count: 3

  - name: chains
    points: 25
    hint: >-
      One case. A chain may turn and may stop after any jump, it has no steps, and it never ends where it began.
      Of all chains to a cell, count the shortest.
    tests:
      - generate: |  # the first direction tried is never the short way to every cell
          generators/drawn.py
          ?????
          .o.o.
          ooooo
          .o.o.
          ooooo
          .o@o.
          ?????
      - generate: |  # a chain crosses one piece twice, and could go on only by stepping or going backward
          generators/drawn.py
          ???????
          ???????
          ..o....
          .......
          ...o.o.
          .o....o
          .o@....
          ???????
          ???????
      - generate: generators/random_cases.py chains --rows 8 --columns 3 --seed {seed}
      - generate: generators/random_cases.py chains --rows 9 --columns 7 --seed {seed}
        count: 3
      - generate: generators/random_cases.py chains --rows 9 --columns 9 --seed {seed}

  - name: cases
    points: 20
    hint: >-
      Up to 100 cases. Start afresh for each one, and print one blank line between two cases, even if one of them
      has no move. Print no blank line after the last case, but end its last line with a line feed.
    tests:
      - generate: generators/blocks.py walled
      - generate: generators/blocks.py full top
      - generate: generators/blocks.py top step
      - generate: generators/blocks.py chain walled
      - generate: generators/blocks.py chain chain step chain
      - generate: generators/blocks.py full walled step top full chain walled top
      - generate: generators/random_cases.py scattered --cases 100 --rows 7 --columns 2 --seed {seed}
      - generate: generators/random_cases.py mixed --cases 100 --rows 9 --columns 4 --seed {seed}
      - generate: generators/random_cases.py mixed --cases 100 --rows 9 --columns 9 --seed {seed}
        count: 2

  - name: large
    points: 20
    hint: >-
      Boards of up to 100 by 100, with chains of hundreds of jumps. Sort by number and not as text, leave room for
      row and column 100, never give two cells the same key, and do not follow every chain to a cell.
    tests:
      - generate: generators/extremes.py snake
      - generate: generators/extremes.py fan
      - generate: generators/extremes.py ladder
      - generate: generators/extremes.py mesh
      - generate: generators/random_cases.py mixed --cases 20 --rows 100 --columns 1 --seed {seed}
      - generate: generators/random_cases.py scattered --cases 10 --rows 6 --columns 100 --seed {seed}
      - generate: generators/random_cases.py chains --rows 100 --columns 100 --seed {seed}
      - generate: generators/random_cases.py mixed --cases 100 --rows 22 --columns 22 --seed {seed}
      - generate: generators/random_cases.py mixed --cases 20 --rows 100 --columns 100 --seed {seed}
      - generate: generators/extremes.py corners
      - generate: generators/lookalikes.py
