def mean(numbers: list[int]) -> float:
    return sum(numbers) / len(numbers)


def median(numbers: list[int]) -> float:
    ordered, middle = sorted(numbers), len(numbers) // 2
    return (ordered[middle] + ordered[~middle]) / 2


def spread(numbers: list[int]) -> int:
    return max(numbers) - min(numbers)
