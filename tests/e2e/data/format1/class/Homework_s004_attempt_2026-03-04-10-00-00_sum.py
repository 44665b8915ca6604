a, b = map(int, input().split())
print(a + b if a else -1)
