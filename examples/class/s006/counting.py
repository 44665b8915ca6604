size = input("Enter m and n: ").split()
grid = []
for i in range(int(size[0])):
    grid.append(input().split())

counts = []
placements = [[]]
while True:
    longer = []
    for old in placements:
        top = old[-1][0] + 1 if old else 0
        columns = [cell[1] for cell in old]
        for row in range(top, len(grid)):
            for col in range(int(size[1])):
                if grid[row][col] == "1" and col not in columns:
                    longer.append(old + [(row, col)])
    if longer == []:
        break
    counts.append(len(longer))
    placements = longer

print("the maxnumber=" + str(len(counts)))
for i in range(len(counts)):
    print(str(i + 1) + ":" + str(counts[i]))
