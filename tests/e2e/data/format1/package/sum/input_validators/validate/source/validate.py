from judge.kit import Reader

reader = Reader()
reader.integers((0, 10**6), (0, 10**6))
reader.end()
