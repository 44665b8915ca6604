"""Which programs are mutated, and which of their mutants are tried."""

import difflib
from itertools import islice, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from judge.authoring.mutate.edits import Edit, mutations
from judge.authoring.verify.solutions import Solution, load_solutions
from judge.model.errors import Diagnostic, InputError
from judge.model.program import Program, SourceFile, digest
from judge.model.suite import Suite
from judge.testgen.programs import ProblemPrograms


class Mutant(Struct, frozen=True):
    original: Solution
    file: SourceFile
    edit: Edit

    @property
    def program(self) -> Program:
        changed = SourceFile(self.file.name, self.edit.apply(self.file.data))
        program = self.original.program
        return replace(program, files=tuple(changed if file is self.file else file for file in program.files))

    @property
    def diff(self) -> str:
        name = self.original.name
        if self.file is not self.original.program.main:
            name += f" ({self.file.name})"
        before, after = (_lines(data) for data in (self.file.data, self.edit.apply(self.file.data)))
        return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, name, name, n=1, lineterm=""))


def _lines(data: bytes) -> list[str]:
    return data.decode().removesuffix("\n").split("\n")


def originals(programs: ProblemPrograms, suite: Suite) -> list[Solution]:
    """The reference and the accepted solutions, as far as they are in Python."""
    found = {
        solution.program.digest: solution
        for solution in reversed(load_solutions(programs, suite)[0])
        if solution.promise.accepted and programs.bench.catalog.get(solution.program.language).family == "python"
    }
    if not found:
        message = f"{programs.problem.name} has no reference or accepted solution in Python to make mutants of"
        raise InputError(Diagnostic(message, fix=f"add one to {programs.problem.folder / 'solutions' / 'AC'}"))
    return [*found.values()][::-1]


def choose_mutants(solutions: list[Solution], most: int) -> tuple[list[Mutant], int]:
    """At most so many, spread evenly over the solutions and the same on every run; and how many there are in all."""
    every = [
        [Mutant(solution, file, edit) for file in solution.program.files for edit in _edits(file)]
        for solution in solutions
    ]
    shuffled = [sorted(mutants, key=lambda mutant: digest(mutant.edit)) for mutants in every]
    chosen = {*map(id, islice((mutant for row in zip_longest(*shuffled) for mutant in row if mutant), most))}
    return [mutant for mutants in every for mutant in mutants if id(mutant) in chosen], sum(map(len, every))


def _edits(file: SourceFile) -> list[Edit]:
    return mutations(file.data) if file.name.endswith((".py", ".py3", ".pyw")) else []
