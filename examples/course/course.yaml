title: Programming 1
zone: Europe/Lisbon
late: {penalty: 10%, per: 1d, cap: 50%}
slip_days: 2
assignments:
  hw1:
    title: Numbers and functions
    problems: [average, stats]
    release: 2026-03-09 09:00
    due: 2026-03-15 23:59
    closes: 2026-03-22 23:59
  hw2:
    title: Classes and files
    problems: [stack, filecopy]
    release: 2026-03-16 09:00
    due: 2026-03-28 23:59
    closes: 2026-04-05 23:59
    rubric: {style: 10}
    extensions: {s003: 2d}
  hw3:
    title: Memory in C
    problems: [reversed]
    release: 2026-04-06 09:00
    due: 2026-04-12 23:59
    closes: 2026-04-19 23:59
