title: A reversed string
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
