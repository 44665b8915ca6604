total = 0
for place in ("first", "second", "third"):
    total += int(input(f"The {place} number: "))
print(f"The average of the 3 numbers is {total / 3:.2f}.")
