a, b = map(int, input().split())
print(2 * a + 1)
