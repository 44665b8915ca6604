numbers = [float(input()), float(input()), float(input())]
print(round(sum(numbers) / 3, 2))
