"""The exception that ended a Python call: whether it is the expected one, and how to tell the student of it."""

import builtins
import re
from collections.abc import Sequence

from msgspec import Struct

from judge.model.program import SourceFile
from judge.model.text import counted, excerpt, visible

_MISSING_NAME = r"name '(\w+)' is not defined|cannot import name '(\w+)'|module '\w+' has no attribute '(\w+)'"
_MISSING_ATTRIBUTE = r"(?:type object )?'(\w+)' (?:object )?has no attribute '(\w+)'"
_PARAMETERS = r"\(\) (?:takes |missing \d+ required|got an unexpected keyword|got multiple values)"
_ONE_TOO_FEW = r"\.\w+\(\) takes 0 positional arguments"
_MAX_NAMES = 300


class RaisedException(Struct, frozen=True, array_like=True):
    """What `python_harness.failures` reports. It comes from the student's process, and may be made up."""

    classes: list[str]  # its own and then its bases; all but the built-in ones have their module in front
    text: str
    frames: list[tuple[int, int, str]]  # in the student's files: the file's index, the line and the function
    frames_left_out: int  # from the middle
    call_line: int
    is_in_call: bool  # the call's own code raised it, and not a function that it called
    names: list[str]  # those that the student has, where a name was not found; with a TypeError, see `non_function`

    @property
    def name(self) -> str:
        """Without its module, unless it would then be taken for a built-in exception."""
        qualified = visible("".join(self.classes[:1])[:200])
        name = qualified.rpartition(".")[2]
        return qualified if hasattr(builtins, name) else name

    @property
    def summary(self) -> str:
        return f"{self.name}: {visible(self.text[:300])}" if self.text else self.name

    @property
    def non_function(self) -> str:
        """A name that the call needs as a function, and that holds something else."""
        return visible(self.names[0][:80]) if self.name == "TypeError" and self.names else ""

    def is_instance(self, expected: str) -> bool:
        """A call that never got into the student's code does not pass for a wide class such as Exception."""
        if self.non_function:
            return False
        classes = self.classes[:1] if self.misfit() else self.classes
        name = expected.rpartition(".")[2]
        built_in = getattr(builtins, expected.removeprefix("builtins."), None)
        if isinstance(built_in, type):
            return built_in.__name__ in classes  # IOError is another name of OSError
        return any(each.rpartition(".")[2] == name for each in classes)

    def misfit(self) -> str:
        """How the library's names or parameters do not fit the call, if that is the cause."""
        if not self.is_in_call:
            return ""
        text = self.text[:300]
        if self.non_function:
            return f"your code has no function {self.non_function}; does one of your variables have that name?"
        if self.name == "TypeError":
            return _parameter_advice(text)
        if self.name not in ("NameError", "AttributeError", "ImportError"):
            return ""
        if missing := re.match(_MISSING_NAME, text):
            name = "".join(missing.groups(""))
            return f"your code does not define {name}{self._suggestion(name)}"
        attribute = re.match(_MISSING_ATTRIBUTE, text)
        if attribute is None:
            return ""
        owner, name = attribute.groups()
        if owner == "NoneType":
            return f"the call got None where it needs an object with .{name}; is a return statement missing?"
        return f"{owner} has no method or attribute {name}{self._suggestion(name)}"

    def headline(self, call: bytes) -> str:
        if misfit := self.misfit():
            return misfit
        if self.name == "SystemExit":
            return "ended the program with exit(); a function must return its result"
        if self.name == "EOFError" and self.text in ("", "EOF when reading a line"):
            return "asked for input; a function gets its values from its parameters"
        if self.name == "RecursionError":
            return "raised RecursionError; the recursion goes too deep, or never reaches its base case"
        if self.text.endswith("object is not callable"):
            return f"raised {self.summary}; does one of your variables have the name of a function or method?"
        if self.is_in_call and "NoneType" in self.text:
            return f"the call got None, and raised {self.summary}; is a return statement missing?"
        has_lines = b"\n" in call.strip()
        return f"raised {self.summary}" + (f", in line {self.call_line} of the call" if has_lines else "")

    def traceback(self, files: Sequence[SourceFile]) -> str:
        """As Python prints it, but with the student's own lines alone."""
        lines = ["Traceback (most recent call last):"] if self.frames else []
        frames = self.frames[:10]
        for position, (index, number, function) in enumerate(frames):
            if self.frames_left_out and position == len(frames) // 2:
                lines.append(f"  [{counted(self.frames_left_out, 'more call')}]")
            if 0 <= index < len(files):
                lines.append(f'  File "{files[index].name}", line {number}, in {visible(function[:80])}')
                source = files[index].data.split(b"\n")[number - 1 : number]
                lines += [f"    {excerpt(line.strip(), 160)}" for line in source]
        return "\n".join([*lines, self.summary])

    def _suggestion(self, wanted: str) -> str:
        import difflib

        names = [name for name in self.names[:_MAX_NAMES] if name not in (wanted, "main") and len(name) < 80]
        by_spelling = {name.lower(): name for name in names if not name.startswith("__")}
        close = difflib.get_close_matches(wanted.lower(), by_spelling, n=1)
        return f"; you have {visible(by_spelling[close[0]])}: did you mean {wanted}?" if close else ""


def _parameter_advice(text: str) -> str:
    if not re.search(_PARAMETERS, text):
        return ""
    advice = f"the parameters do not fit the call: {visible(text)}"
    if re.search(_ONE_TOO_FEW, text):
        return f"{advice}; a method's first parameter is self"
    if text.endswith("() takes no arguments"):
        return f"{advice}; is __init__ missing or misspelt?"
    if "keyword" in text:
        return f"{advice}; check the names of the parameters"
    return f"{advice}; check the number of parameters"
