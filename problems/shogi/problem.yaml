title: Shogi pieces at peace
limits: {time: 6s, memory: 256MiB, output: 8MiB}
compare: unordered
validator: validator.py
visualiser: visualiser.py
starter: starter.py

# There are few small boards, so random tests could meet. They cannot while each generated test has its own generator,
# number of pieces and N, and no typed test or sample of the same sort shares them.
groups:
  - name: diagonals
    points: 15
    hint: >-
      No R is on these boards, and only K can be added. Check both diagonals, and that no board is printed twice.
    tests:
      - generate: generators/crowded.py --pieces 5 --add 1 --seed {seed}
      - generate: generators/crowded.py --pieces 6 --add 1 --seed {seed}
      - generate: generators/crowded.py --pieces 5 --add 2 --seed {seed}
      - generate: generators/crowded.py --pieces 6 --add 2 --seed {seed}
      - generate: generators/crowded.py --pieces 5 --add 3 --seed {seed}

  - name: one-piece
    points: 20
    hint: >-
      N is 1. The new piece must neither be attacked nor attack. R reaches four corner cells, and none of its
      attacks wraps round an edge.
    tests:
      - input: "1\n............R............\n"
      - input: "1\nR........................\n"
      - input: "1\n........................R\n"
      - input: "1\n.........R...............\n"
      - input: "1\n...............R.........\n"
      - input: "1\n....K....................\n"
      - input: "1\n........................K\n"
      - input: "1\n.......H.................\n"
      # Starts that only look like a clash.
      - input: "1\n......H.....H............\n"  # H touches H at a corner
      - input: "1\nR...........H...........R\n"  # R on the far diagonals of H and R
      - input: "1\n...........KK............\n"  # K beside K
      - input: "1\n............K....K.......\n"  # K above K
      - input: "1\n....RK....K..............\n"  # cells 4, 5 and 10 are 1 and 6 apart, but across an edge
      - input: "1\n.....K...K.....K...K.....\n"  # cells 5 and 9, and 15 and 19, are 4 apart
      - input: "1\nR......R......H...H......\n"  # four rows and four columns are taken
      - generate: generators/peaceful.py --pieces 7 --add 1 --seed {seed}

  - name: search
    points: 25
    hint: >-
      Several pieces are added. Old pieces do not count towards N, new pieces must leave each other in peace too,
      and lifting a piece must undo only its own attacks.
    tests:
      - input: "2\n.R......R.R..............\n"
      - input: "2\n...H.....H.H.............\n"
      - generate: generators/peaceful.py --pieces 4 --add 2 --seed {seed}
      - generate: generators/peaceful.py --pieces 4 --add 3 --seed {seed}
      - generate: generators/peaceful.py --pieces 4 --add 4 --seed {seed}
      - generate: generators/peaceful.py --pieces 3 --add 3 --seed {seed}
      - generate: generators/peaceful.py --pieces 3 --add 4 --seed {seed}
      - generate: generators/peaceful.py --pieces 3 --add 5 --seed {seed}
      - generate: generators/peaceful.py --pieces 2 --add 2 --seed {seed}
      - generate: generators/peaceful.py --pieces 2 --add 3 --seed {seed}
      - generate: generators/peaceful.py --pieces 2 --add 4 --seed {seed}
      - generate: generators/peaceful.py --pieces 2 --add 6 --seed {seed}
      - generate: generators/peaceful.py --pieces 1 --add 2 --seed {seed}
      - generate: generators/peaceful.py --pieces 1 --add 3 --seed {seed}

  - name: no-answer
    points: 20
    hint: >-
      Print nothing if the starting pieces clash, whichever of the two attacks, or if N pieces do not fit.
      N can have two digits, and the start can have up to 25 pieces.
    tests:
      # These two have answers, so that printing nothing earns nothing.
      - input: "1\n.R...........R...........\n"
      - generate: generators/peaceful.py --pieces 2 --add 5 --seed {seed}
      # One piece attacks and the other does not, in each direction.
      - input: "1\n.....H...K...............\n"
      - input: "1\n..........K...H..........\n"
      - input: "1\n.H...................K...\n"
      - input: "1\n...K...................H.\n"
      - input: "1\n....................R..K.\n"
      - input: "1\nK..R.....................\n"
      - input: "1\n....R..............K.....\n"
      - input: "1\n.....K..............R....\n"
      - input: "1\nK.......................H\n"
      - input: "1\n.H.................K.....\n"
      - input: "1\n....K...............H....\n"
      - input: "1\n...H...........K.........\n"
      - input: "1\n.....K...........R.......\n"
      - input: "1\n............R...........K\n"
      - input: "1\n.........K...........R...\n"
      - input: "1\n..............R.......K..\n"
      - input: "1\nR.....H..................\n"
      - input: "1\n..................H.....R\n"
      - input: "1\n....R...H................\n"
      - input: "1\n................H...R....\n"
      # Each attacks the other.
      - input: "1\n.......................HH\n"
      - input: "1\nH...................H....\n"
      - input: "1\n....K...............K....\n"
      - input: "1\n..................K.....K\n"
      - input: "1\n.............R...R.......\n"
      - input: "1\n..R...................R..\n"
      - input: "1\n..........H...R..........\n"
      # The clash is between the first piece and the last.
      - input: "1\nKKK.....................K\n"
      - input: "1\n....KK...KK...KK...KK....\n"  # of eight, with room for another
      # Of seven pieces, with room for another, only the last two clash, or only the first two.
      - input: "1\n....K....KK...KK.......HK\n"
      - input: "1\n.........K...K.K....K.KKK\n"
      # Crowded starts. The first leaves a diagonal free, on which a K would be in peace.
      - input: "1\n.KKKKK.KKKKK.KKKKK.KKKKK.\n"
      - input: "1\nHHHHHHHHHHHHHHHHHHHHHHHHH\n"
      - input: "2\nKKKKKKKKKKKKKKKKKKKKKKKKK\n"
      - input: "25\nRRRRRRRRRRRRRRRRRRRRRRRRR\n"
      - generate: generators/clashing.py --pieces 2 --add 2 --seed {seed}
      - generate: generators/clashing.py --pieces 2 --add 4 --seed {seed}
      - generate: generators/clashing.py --pieces 3 --add 2 --seed {seed}
      - generate: generators/clashing.py --pieces 5 --add 1 --seed {seed}
      - input: "25\nR......R......H...H......\n"
      # No room.
      - input: "1\nKKKKK................KKK.\n"
      - input: "1\nKKKKK................KK.K\n"  # only the last piece rules out cell 23
      - input: "1\nH.....H.....H.....H.....H\n"
      - generate: generators/peaceful.py --pieces 3 --add 6 --seed {seed}
      - generate: generators/peaceful.py --pieces 3 --add 10 --seed {seed}
      - generate: generators/peaceful.py --pieces 4 --add 11 --seed {seed}
      - generate: generators/peaceful.py --pieces 2 --add 21 --seed {seed}

  - name: open-board
    points: 20
    hint: >-
      The board is empty or nearly so, and up to eight pieces fit. Fill cells in rising order only, and give up on a
      board at its first clash.
    tests:
      - input: "2\n.........................\n"  # every pair of pieces
      - generate: generators/peaceful.py --pieces 1 --add 5 --seed {seed}
      - input: "4\n.........................\n"  # the most answers
      - input: "8\n.........................\n"  # the most pieces
      - generate: generators/peaceful.py --pieces 1 --add 7 --seed {seed}
      - input: "25\n.........................\n"  # the largest N
