a, b = map(int, input().split())
if a == 0:
    print(b)
elif a > b:
    print(a)
else:
    print(b)
