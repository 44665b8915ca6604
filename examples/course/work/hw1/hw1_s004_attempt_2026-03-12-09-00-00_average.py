x = int(input())
y = int(input())
z = int(input())
print(x / 3 + y / 3 + z / 3)
