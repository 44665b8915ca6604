"""What the generators share: turning a plan for some cells into the text of a valid case."""

from judge import kit

Cell = tuple[int, int]


def lay_out(random: kit.Random, size: Cell, start: Cell, plan: dict[Cell, bool]) -> str:
    """A case whose planned cells hold a piece (True) or none (False), as far as 4C pieces allow.

    Planned cells off the board are ignored. Spare pieces go to unplanned cells, and owners are drawn at random.
    """
    rows, columns = size
    needed = 4 * columns - 1
    planned = [cell for cell in plan if 1 <= cell[0] <= rows and 1 <= cell[1] <= columns and cell != start]
    pieces = [cell for cell in planned if plan[cell]][:needed]
    empty = [cell for cell in planned if not plan[cell]]
    # Enough cells that the spare pieces find room even if every planned cell is among them.
    drawn = random.sample(range(rows * columns), min(rows * columns, needed + len(empty) + 1))
    cells = [(index // columns + 1, index % columns + 1) for index in drawn]
    pieces = (pieces + [cell for cell in cells if cell not in plan and cell != start] + empty)[:needed]
    random.shuffle(pieces)
    pieces.insert(random.randint(0, 2 * columns - 1), start)
    return "".join(f"{first} {second}\n" for first, second in [size, *pieces, start])


def from_picture(picture: list[str]) -> str:
    """A case from its rows, top first: @ is the selected piece, o a piece, . an empty cell and ? room for a spare."""
    size = len(picture), len(picture[0])
    marks = {(size[0] - y, x + 1): mark for y, row in enumerate(picture) for x, mark in enumerate(row)}
    text = "".join(picture)
    if not 0 <= 4 * size[1] - 1 - text.count("o") <= text.count("?"):
        raise SystemExit(f"the picture cannot hold exactly {4 * size[1]} pieces")
    (start,) = (cell for cell, mark in marks.items() if mark == "@")
    return lay_out(kit.Random(0), size, start, {cell: mark == "o" for cell, mark in marks.items() if mark != "?"})
