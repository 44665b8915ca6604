title: Copy a file
compare: lines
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
