"""Accepts 1 to 20 boards, with or without a last line `0 0`."""

from judge import kit

reader = kit.Reader()
boards = 0
while boards == 0 or not reader.at_end():
    rows, columns = reader.integers((0, 9), (0, 9))
    if boards > 0 and rows == columns == 0:
        break
    boards += 1
    reader.require(boards <= 20, "there are more than 20 boards")
    reader.require(rows >= 2 and columns >= 2, "a grid has 2 to 9 rows and 2 to 9 columns")
    cells = sum(sum(reader.integers(*[(0, 1)] * columns)) for _ in range(rows))
    reader.require(cells >= 1, "the board has no cell")
    reader.require(2 * cells < rows * columns, "the board must cover less than half of its grid")
reader.end()
