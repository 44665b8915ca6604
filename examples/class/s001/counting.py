import sys


def count(rows, blocked, placed, totals):
    totals[placed] = totals.get(placed, 0) + 1
    for index, row in enumerate(rows):
        for col in row - blocked:
            count(rows[index + 1:], blocked | {col}, placed + 1, totals)


lines = sys.stdin.read().splitlines()
while lines and lines[0] != "0 0":
    height = int(lines[0].split()[0])
    rows = [{col for col, bit in enumerate(line.split()) if bit == "1"} for line in lines[1:height + 1]]
    lines = lines[height + 1:]
    totals = {}
    count(rows, set(), 0, totals)
    print("the maxnumber=" + str(max(totals)))
    for placed in range(1, len(totals)):
        print(str(placed) + ":" + str(totals[placed]))
