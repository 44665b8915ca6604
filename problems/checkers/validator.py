"""Accepts 1 to 100 cases, each with its pieces on distinct cells and a selected piece of player 1."""

from judge import kit


def read_case(reader: kit.Reader) -> None:
    rows, columns = reader.integers((4, 100), (1, 100))
    owners: dict[tuple[int, ...], int] = {}
    for player in (1, 2):
        for _ in range(2 * columns):
            cell = tuple(reader.integers((1, rows), (1, columns)))
            reader.require(cell not in owners, "this cell already holds a piece")
            owners[cell] = player
    selected = tuple(reader.integers((1, rows), (1, columns)))
    reader.require(owners.get(selected) == 1, "the selected cell holds no piece of player 1")


def main() -> None:
    reader = kit.Reader()
    for _ in range(100):
        read_case(reader)
        if reader.at_end():
            break
    reader.end()


main()
