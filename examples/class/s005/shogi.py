N = int(input())
start = input()


def hit(piece, a, b):
    straight = a // 5 == b // 5 or a % 5 == b % 5
    if piece == "H":
        return straight
    if piece == "R":
        return straight or abs(a - b) in (4, 6)
    return abs(a // 5 - b // 5) == abs(a % 5 - b % 5)


def ok(p, a, q, b):
    return not hit(p, a, b) and not hit(q, b, a)


def fill(s, choices, todo):
    if todo == 0:
        print(s)
        return
    while choices:
        p, a = choices.pop()
        fill(s[:a] + p + s[a + 1:], [(q, b) for q, b in choices if ok(p, a, q, b)], todo - 1)


old = [(start[a], a) for a in range(25) if start[a] != "."]
if all(ok(p, a, q, b) for p, a in old for q, b in old if a < b):
    fill(start, [(p, a) for a in range(25) for p in "HKR" if all(ok(p, a, q, b) for q, b in old)], N)
