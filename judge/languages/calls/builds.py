"""Builds many calls at once, and sets aside those that do not compile, so that they cost no other call its marks.

Whatever is said of the library as a whole comes from a build that holds no call, so it can quote none.
"""

import re
import threading
from collections.abc import Sequence

from msgspec import Struct

from judge.languages.building.builder import Builder, CompileError, Executable
from judge.languages.calls.harness import CallFault, CallProgram, Harness, shortened
from judge.languages.reading import lexical
from judge.model.run import Profile

MAX_ROUNDS = 6  # of building calls together; what is left after them is built call by call
_STRICT = r"-Werror.*|-pedantic-errors"
_QUIET = r"-w|-Wfatal-errors|-fmax-errors.*"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class BuiltCall(Struct, frozen=True):
    executable: Executable
    number: int  # in its program
    undefined: frozenset[str] = frozenset()  # the symbols that have a stand-in


class CallBuilder:
    """Any method raises CompileError if the student's files do not compile by themselves."""

    def __init__(self, builder: Builder, harness: Harness, flags: Sequence[str]) -> None:
        self.harness = harness
        self._builder = builder
        self._flags = tuple(flags)
        # The course's strictness is for the student's code, and not for the teacher's calls.
        self._call_flags = tuple(flag for flag in flags if not re.fullmatch(f"{_STRICT}|{_QUIET}", flag))
        self._lock = threading.Lock()
        self._alone: Executable | None = None

    def alone(self) -> Executable:
        """The student's files, built with no call."""
        with self._lock:
            if self._alone is None:
                self._alone = self.harness.build_alone(lambda source: self._build(source, self._flags))
            return self._alone

    def build(self, calls: Sequence[str]) -> dict[str, BuiltCall | CallFault]:
        if not self.harness.compiles_calls:
            return dict.fromkeys(calls, BuiltCall(self.alone(), 0))
        if self._flags != self._call_flags:
            self.alone()
        results: dict[str, BuiltCall | CallFault] = {}
        undefined: set[str] = set()
        said = ""
        for _ in range(MAX_ROUNDS):
            results |= self._evident_faults(calls)
            waiting = [call for call in calls if call not in results]
            if not waiting:
                return results
            source = self.harness.program(waiting, undefined)
            try:
                executable = self._build(source, self._call_flags)
            except CompileError as error:
                said, output = str(error), error.output
            else:
                for number, call in enumerate(waiting):
                    results[call] = BuiltCall(executable, number, frozenset(undefined))
                return results
            self.alone()
            if self.harness.program(waiting, undefined) != source:  # the harness has made way for the student's code
                continue
            faults = self.harness.faults(waiting, output)
            symbols = self.harness.undefined(output) - undefined
            if not faults and not symbols:
                break
            results |= faults
            undefined |= symbols
        return results | self._one_by_one([call for call in calls if call not in results], len(calls), said)

    def _one_by_one(self, calls: Sequence[str], together: int, said: str) -> dict[str, BuiltCall | CallFault]:
        if together == 1:
            first_error = next((line for line in said.split("\n") if "error" in line), said.partition("\n")[0])
            return dict.fromkeys(calls, CallFault(f"the call does not compile: {shortened(first_error)}"))
        return {call: self.build([call])[call] for call in calls}

    def _evident_faults(self, calls: Sequence[str]) -> dict[str, CallFault]:
        faults = {call: self._unbalanced(call) or self.harness.known_fault(call) for call in calls}
        return {call: fault for call, fault in faults.items() if fault}

    def _unbalanced(self, call: str) -> CallFault | None:
        """Such a call would spoil those that follow it in the program."""
        code = lexical.code_of(f"{call}\n;", self.harness.language.family)
        if not code.endswith(";"):
            return CallFault("the call does not compile: a comment or a text is never closed")
        expected = []
        for bracket in re.findall(r"[()\[\]{}]", code):
            if bracket in _CLOSERS:
                expected.append(_CLOSERS[bracket])
            elif not expected or expected.pop() != bracket:
                return CallFault(f"the call does not compile: a {bracket} closes nothing")
        return CallFault(f"the call does not compile: a {expected[-1]} is missing") if expected else None

    def _build(self, source: CallProgram, flags: Sequence[str]) -> Executable:
        own = self.harness.own
        return self._builder.build(source.program, Profile.SUBMISSION, flags, own=own, options=source.options)
