from collections import defaultdict

fin = open("word.in")
fout = open("word.out", "w")

for first_line in fin:
    M, N = map(int, first_line.split())
    if M == 0 and N == 0:
        break
    table = {frozenset(): 1}
    for _ in range(M):
        values = fin.readline().split()
        new = defaultdict(int, table)
        for key in table:
            for j in range(N):
                if values[j] == "1" and j not in key:
                    new[key | {j}] += table[key]
        table = new
    P = max(len(key) for key in table)
    fout.write("the maxnumber={}\n".format(P))
    for i in range(1, P + 1):
        fout.write("{}:{}\n".format(i, sum(table[key] for key in table if len(key) == i)))

fout.close()
