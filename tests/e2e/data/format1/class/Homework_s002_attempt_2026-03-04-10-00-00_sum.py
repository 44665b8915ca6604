import sys


def digits(text):
    return [int(char) for char in reversed(text)]


def add(left, right):
    result, extra = [], 0
    for place in range(max(len(left), len(right))):
        total = extra
        if place < len(left):
            total += left[place]
        if place < len(right):
            total += right[place]
        extra, digit = divmod(total, 10)
        result.append(digit)
    while extra > 0:
        result.append(extra % 10)
        extra //= 10
    return result


words = sys.stdin.read().split()
answer = add(digits(words[0]), digits(words[1]))
print("".join(str(digit) for digit in reversed(answer)))
