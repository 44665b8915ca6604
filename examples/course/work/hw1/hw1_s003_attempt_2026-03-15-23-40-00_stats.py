def mean(values):
    print(sum(values) / len(values))


def meadian(values):
    values = sorted(values)
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2


def spread(values):
    return abs(min(values) - max(values))
