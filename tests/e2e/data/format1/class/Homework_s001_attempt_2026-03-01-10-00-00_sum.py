import sys


def digits(text):
    return [int(char) for char in reversed(text)]


def add(left, right):
    result, carry = [], 0
    for place in range(max(len(left), len(right))):
        total = carry
        if place < len(left):
            total += left[place]
        if place < len(right):
            total += right[place]
        carry, digit = divmod(total, 10)
        result.append(digit)
    while carry > 0:
        result.append(carry % 10)
        carry //= 10
    return result


words = sys.stdin.read().split()
answer = add(digits(words[0]), digits(words[1]))
print("".join(str(digit) for digit in reversed(answer)))
