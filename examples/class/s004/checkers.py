import sys

text = sys.stdin.read().strip().split("\n")
i = 0
while i < len(text):
    l = int(text[i].split()[0])
    c = int(text[i].split()[1])
    full = set(text[i + 1:i + 1 + 4 * c])
    r0 = int(text[i + 1 + 4 * c].split()[0])
    c0 = int(text[i + 1 + 4 * c].split()[1])
    i = i + 4 * c + 2
    ans = {}
    todo = [(r0, c0, 0)]
    for y, x, n in todo:
        for d in [(1, 0), (0, 1), (0, -1), (1, 1), (1, -1)]:
            if "%d %d" % (y + d[0], x + d[1]) in full:
                p = (y + d[0] + d[0], x + d[1] + d[1])
            elif n == 0 and 0 in d:
                p = (y + d[0], x + d[1])
            else:
                continue
            if p[0] <= l and p[1] >= 1 and p[1] <= c and "%d %d" % p not in full and p not in ans:
                ans[p] = n + 1
                if (p[0] + p[1] - r0 - c0) % 2 == 0:
                    todo.append((p[0], p[1], n + 1))
    for y in range(l, 0, -1):
        for x in range(1, c + 1):
            if (y, x) in ans:
                print(y, x, ans[(y, x)])
    print()
