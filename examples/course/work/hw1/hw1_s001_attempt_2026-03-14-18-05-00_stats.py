def mean(xs):
    total = 0
    for x in xs:
        total += x
    return total / len(xs)


def median(xs):
    xs = sorted(xs)
    half = len(xs) // 2
    return xs[half] if len(xs) % 2 else mean(xs[half - 1 : half + 1])


def spread(xs):
    return sorted(xs)[-1] - sorted(xs)[0]


numbers = [int(word) for word in input("Try some numbers: ").split()]
print(mean(numbers), median(numbers), spread(numbers))
