print("Enter three numbers")
print((int(input()) + int(input()) + int(input())) / 3)
