from statistics import mean, median


def spread(data):
    return max(data) - min(data)
