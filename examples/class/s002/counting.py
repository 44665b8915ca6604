def go(i, k):
    if i == len(a):
        d[k] += 1
    else:
        go(i + 1, k)
        for j in range(len(a[i])):
            if a[i][j] == "1" and free[j]:
                free[j] = False
                go(i + 1, k + 1)
                free[j] = True


m, n = [int(x) for x in input().split()]
while m != 0:
    a = [input().split() for i in range(m)]
    free = [True] * n
    d = [0] * 11
    go(0, 0)
    p = d.index(0) - 1
    print("the maxnumber=%d" % p)
    for i in range(1, p + 1):
        print("%d:%d" % (i, d[i]))
    m, n = [int(x) for x in input().split()]
