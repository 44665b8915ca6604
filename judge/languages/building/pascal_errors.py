"""What the numbers of Free Pascal's run-time errors mean."""

import re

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


def meaning(status: int, stderr: bytes) -> str:
    """Empty unless the runtime gave the status, since Halt can give any."""
    return _MEANINGS.get(status, "") if re.search(rb"Runtime error %d at " % status, stderr) else ""
