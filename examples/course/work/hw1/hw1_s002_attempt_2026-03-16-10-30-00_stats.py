def mean(numbers):
    return sum(numbers) / len(numbers)


def median(numbers):
    numbers.sort()
    return numbers[len(numbers) // 2]


def spread(numbers):
    return max(numbers) - min(numbers)
