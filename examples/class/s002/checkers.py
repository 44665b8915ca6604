def main():
    case = 0
    while True:
        try:
            L, C = [int(x) for x in input().split()]
        except EOFError:
            return
        # 0 is empty, 1 is a piece and 2 is outside
        b = [[2] * (C + 4) for i in range(L + 3)]
        for i in range(1, L + 1):
            b[i][1:C + 1] = [0] * C
        for i in range(4 * C):
            y, x = [int(x) for x in input().split()]
            b[y][x] = 1
        y0, x0 = [int(x) for x in input().split()]
        result = [[y, x, 1] for y, x in [[y0 + 1, x0], [y0, x0 - 1], [y0, x0 + 1]] if b[y][x] == 0]
        level = [[y0, x0]]
        k = 0
        while len(level) > 0:
            k += 1
            following = []
            for y, x in level:
                for dy in [0, 1]:
                    for dx in [-1, 0, 1]:
                        if b[y + dy][x + dx] == 1 and b[y + 2 * dy][x + 2 * dx] == 0:
                            b[y + 2 * dy][x + 2 * dx] = 2
                            following.append([y + 2 * dy, x + 2 * dx])
                            result.append([y + 2 * dy, x + 2 * dx, k])
            level = following
        result.sort(key=lambda t: t[1])
        result.sort(key=lambda t: t[0], reverse=True)
        if case > 0:
            print("")
        case += 1
        for t in result:
            print(t[0], t[1], t[2])


main()
