"""Pascal: a unit is found whatever the letter case of its file, as it is on the student's own machine."""

import re
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from judge.languages.building.recipe import BuildRecipe, SourceLayout
from judge.languages.reading import dependencies
from judge.model.program import Program

_CRT = Path(__file__).with_name("crt.pas")


_MEANINGS = {
    2: "it opened a file that does not exist",
    3: "it named a folder that does not exist",
    5: "it was denied access to a file",
    100: "it read past the end of a file",
    101: "it could not write to a file",
    102: "it used a file before Assign",
    103: "it used a file that is not open",
    104: "it read from a file that is not open for input",
    105: "it wrote to a file that is not open for output",
    106: "it tried to read a number from text that is not one",
    200: "it divided by zero",
    201: "an index or a value was out of range",
    202: "it recursed too deeply",
    204: "it freed memory through an invalid pointer",
    205: "a real number grew too large",
    206: "a real number grew too small",
    207: "an operation on real numbers was invalid, such as the root of a negative one",
    208: "it divided by zero",
    210: "it used an object that was not initialised",
    215: "an integer overflowed",
    216: "it used memory that is not its own, or recursed too deeply",
    227: "an assertion failed",
}


class PascalRecipe(BuildRecipe):
    def layout(self, program: Program) -> SourceLayout:
        layout = super().layout(program)
        if self._needs_crt(program):
            beside_main = str(PurePosixPath(layout.main).with_name(_CRT.name))
            layout = replace(layout, files=layout.files | {beside_main: _CRT.read_bytes()})
        # The compiler finds the units by itself. A .dpr file is a Delphi project, and is written in its dialect.
        options = ("-Mdelphi",) if layout.main.endswith(".dpr") else ()
        return replace(layout, sources=(layout.main,), options=options)

    def _needs_crt(self, program: Program) -> bool:
        if any(PurePosixPath(file.name).name.lower() in ("crt.pas", "crt.pp") for file in program.files[1:]):
            return False
        return any(
            "crt" in dependencies.references(file.data.decode(errors="replace"), "pascal") for file in program.files
        )

    def is_usable(self, stem: str) -> bool:
        """Refuses every name, since a program named like math.pas would be taken for the unit."""
        return False

    def helper_name(self, name: str) -> str:
        """Gives a unit's file small letters, which are the one spelling that the compiler always tries."""
        path = PurePosixPath(name)
        return str(path.with_name(path.name.lower())) if self.language.is_source(name) else name


def run_time_error(status: int, stderr: bytes) -> str:
    """What the number of a run-time error means. Empty unless the runtime gave the status, since Halt can too."""
    return _MEANINGS.get(status, "") if re.search(rb"Runtime error %d at " % status, stderr) else ""
