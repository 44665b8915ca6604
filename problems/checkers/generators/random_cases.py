"""Random cases. The last has the full size, and the others any size up to it.

A full size is a huge draw cut down to its argument, so that `judge stress` can make it smaller by lowering the draw.
"""

import argparse

from layout import Cell, lay_out

from judge import kit

Plan = dict[Cell, bool]

FORWARD = [(1, 0), (0, -1), (0, 1), (1, -1), (1, 1)]
BACKWARD = [(-1, 0), (-1, -1), (-1, 1)]
HUGE = 10**6


def shift(cell: Cell, direction: Cell, distance: int) -> Cell:
    return cell[0] + direction[0] * distance, cell[1] + direction[1] * distance


def steps(random: kit.Random, start: Cell) -> Plan:
    """Any neighbours, but a piece on every cell that a jump could reach."""
    plan = {shift(start, direction, 1): random.chance(0.3) for direction in FORWARD + BACKWARD}
    return plan | {shift(start, direction, 2): True for direction in FORWARD + BACKWARD}


def jumps(random: kit.Random, start: Cell) -> Plan:
    """A piece on every neighbour and room behind some, with no piece that would carry a chain to a further cell."""
    plan = {shift(start, direction, 1): True for direction in FORWARD + BACKWARD}
    plan |= {shift(start, direction, 2): True for direction in random.sample(FORWARD, random.randint(0, 3))}
    around = [(start[0] + up, start[1] + right) for up in range(-2, 4) for right in range(-3, 4)]
    return plan | {cell: False for cell in around if cell not in plan}


def web(random: kit.Random, size: Cell, start: Cell) -> Plan:
    """Chains that branch and meet again, with some jumps that are blocked, go backward or leave the board."""
    plan = {start: False}
    reached = [start]
    for _ in range(3 * min(size[1], 20)):
        cell = random.choice(reached[-8:])
        direction = random.choice(FORWARD * 3 + BACKWARD)
        landing = shift(cell, direction, 2)
        plan[shift(cell, direction, 1)] = True
        if landing not in plan:
            plan[landing] = random.chance(0.1)
            if direction in FORWARD and not plan[landing] and landing[0] <= size[0] and 1 <= landing[1] <= size[1]:
                reached.append(landing)
    return plan


def position(random: kit.Random, length: int) -> int:
    """A row or column, often one near an edge."""
    place = random.randint(1, length)
    near_edge = (place - 1) % 5 + 1
    return random.choice([place, near_edge, length + 1 - near_edge])


def make_case(random: kit.Random, size: Cell, style: str) -> str:
    start = position(random, size[0]), position(random, size[1])
    if style == "mixed":
        style = random.choice(["scattered", "scattered", "chains", "chains", "jumps"])
    elif style != "scattered":
        start = (start[0] + 1) // 2, start[1]  # a test of one case needs room ahead
    plan: Plan = {}
    if style == "chains":
        plan = web(random, size, start)
    elif style != "scattered":
        plan = steps(random, start) if style == "steps" else jumps(random, start)
    return lay_out(random, size, start, plan)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("style", choices=["steps", "jumps", "chains", "scattered", "mixed"])
    parser.add_argument("--cases", type=int, default=1)
    parser.add_argument("--rows", type=int, required=True)
    parser.add_argument("--columns", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random = kit.Random(args.seed)
    for left in range(min(args.cases, random.randint(1, HUGE)), 0, -1):
        # Drawing a little past a bound makes the bound itself common.
        rows = min(args.rows, random.randint(4, HUGE if left == 1 else args.rows * 5 // 4))
        columns = min(args.columns, random.randint(1, HUGE if left == 1 else args.columns * 5 // 4))
        print(make_case(random, (rows, columns), args.style), end="")


main()
