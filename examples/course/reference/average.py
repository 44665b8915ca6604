print(sum(int(input()) for _ in range(3)) / 3)
