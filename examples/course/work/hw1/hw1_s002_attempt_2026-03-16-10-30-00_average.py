a = int(input("a = "))
b = int(input("b = "))
c = int(input("c = "))
print("Average:", (a + b + c) // 3)
