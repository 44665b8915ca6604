"""Calls in Java. Each becomes a static method of the library's class, so the names of that class are in scope."""

import re
from collections.abc import Collection, Sequence

from judge.languages.calls.harness import END, START, CallFault, CallProgram, Cause, Harness, shortened
from judge.languages.reading import lexical
from judge.languages.reading.definitions import suppliers, used_names
from judge.languages.reading.dependencies import has_entry_point
from judge.languages.reading.javasource import closing_brace, declarations, member_types, method_names, package_of
from judge.model.guess import Guess

_MAX_PACKAGES = 10
_MAX_CLASSES = 30  # among which the library's is looked for, if none has its name
_HEADING = r"(?:\s*+(?:;|(?:package|import)\s[^;{}]*+;))*+"
_IMPORTS = "".join(f"import java.{name}.*; " for name in ("io", "math", "util", "util.function", "util.stream"))
_OUR_FRAMES = rb"(?m)^\s+at (?:[\w$.]*\.)?(?:JudgeMain\.|(?:lambda\$)?judgeCall\d).*\n?"
_ERROR = r"(?m)^(?P<file>.{1,300}):(?P<line>\d{1,9}): error: (?P<text>.*)\n.*\n *\^\n(?P<details>(?:  .*\n?){0,20})"
_MAIN = """%(package)s
final class JudgeMain {
    private JudgeMain() {}
    public static void main(java.lang.String[] args) throws java.lang.Throwable {
        java.io.PrintStream out = java.lang.System.out;
        for (java.lang.String name : new java.lang.String[] {%(classes)s}) {
            try {
                java.lang.Class.forName(name);
            } catch (java.lang.LinkageError | java.lang.ClassNotFoundException failure) {
                failure.printStackTrace(); // it costs only the calls that use this class
            }
        }
        out.print("%(start)s");
        switch (java.lang.Integer.parseInt(args[0])) {
            %(cases)s
            default: break;
        }
        java.lang.System.out.flush();
        out.print("%(end)s");
        out.flush();
    }
}
"""


class JavaHarness(Harness):
    def _choose_files(self) -> None:
        self._class_name = self._name_in_calls() or self.library
        self._is_given = any(self._class_name in _types(text) for text in self.included.values())
        filled = {name: text for name, text in self.own.items() if _types(text) or method_names(text)}
        texts = filled or self.own or {f"{self.library}.java": ""}
        self.own = {name: self._in_a_class(text) for name, text in texts.items()}
        self._drop_packages()
        programs = [name for name, text in self.own.items() if has_entry_point(text, "java")]
        supplied = {name: method_names(text) | _types(text) for name, text in self.own.items()}
        ranked = sorted(self.own, key=lambda name: self._rank(name, supplied[name], name in programs))
        self.own = {name: self.own[name] for name in ranked}
        self._host_file, self._host = self._find_host()
        others = {name: text for name, text in self.own.items() if name != self._host_file}
        users = {"calls": " ".join(self.wanted), "host": self.own[self._host_file]} | self.included
        taken, repeating = suppliers(users, others, "java")
        self._leave_out([name for name in others if name not in taken and name not in repeating], repeating)

    def _name_in_calls(self) -> str | None:
        """How the calls spell the library's class: Stats may be that of the library stats."""
        spellings = [name for name in sorted(self.wanted) if name.lower() == self.library.lower()]
        capitalised = [name for name in spellings if name[0].isupper()]
        is_variable = re.search(rf"[\w>\]]\s+{self.library}\s*[=;:]", "\n".join(self._calls))
        return next(iter(capitalised if is_variable else spellings), None)

    def _in_a_class(self, text: str) -> str:
        """Methods that were handed in without a class get one."""
        declared = declarations(text)
        if declared.types and not declared.has_implicit_class:
            return text
        start = _heading_length(text)
        name = "JudgeLibrary" if self._is_given else self._class_name
        return f"{text[:start]}class {name} {{ {text[start:]}\n}}\n"

    def _drop_packages(self) -> None:
        """Moves the student's classes out of each package that neither the problem nor a static import needs."""
        problems_code = "\n".join([*self._calls, *self.included.values()])
        packages = sorted({package_of(text) for text in self.own.values()} - {""})
        for name in map(re.escape, packages[:_MAX_PACKAGES]):
            is_asked_for = re.search(rf"\bpackage\s+{name}\s*;|(?<![\w.]){name}\.[A-Z]", problems_code)
            is_imported = any(re.search(rf"\bimport\s++static\s++{name}\.", text) for text in self.own.values())
            if not is_asked_for and not is_imported:
                self.own = {file: _without_package(text, name) for file, text in self.own.items()}

    def _find_host(self) -> tuple[str, str]:
        """The file and the class that get the calls."""
        classes = [(file, name) for file, text in self.own.items() for name in declarations(text).types]
        for file, name in classes:
            if name == self._class_name:
                return file, name
        classes = sorted(classes[:_MAX_CLASSES], key=self._fit, reverse=True)
        if self._is_given or self._name_in_calls() is None:
            return classes[0]
        for file, name in classes:
            if self._class_name in member_types(self.own[file], name):
                return file, name
        return self._stand_in([(file, name) for file, name in classes if name not in self.wanted])

    def _fit(self, found: tuple[str, str]) -> tuple[bool, int]:
        file, name = found
        return name.lower() == self.library.lower(), len(method_names(self.own[file], name) & self.wanted)

    def _stand_in(self, spare: list[tuple[str, str]]) -> tuple[str, str]:
        """Gives the name that the calls use to the first of these classes."""
        if not spare:  # the calls must not fall back on a standard class, such as java.util.Stack
            self.own["JudgeLibrary.java"] = self._in_a_class("")
            return "JudgeLibrary.java", self._class_name
        file, name = spare[0]
        rivals = [found for found in spare if found[1] != name and self._fit(found) == self._fit(spare[0])]
        if rivals:
            what = f"has no class {self._class_name}, and {name} was tested in its place, and not {rivals[0][1]}"
            self.guesses.append(Guess(what, "if that is the wrong class, give an override"))
        self.notes.append(f"the class {name} was used as {self._class_name}, which the problem asks for")
        self.own = {other: _renamed(text, name, self._class_name) for other, text in self.own.items()}
        return file, self._class_name

    def program(self, calls: Sequence[str], undefined: Collection[str] = ()) -> CallProgram:
        files = [("JudgeMain.java", self._main(len(calls))), *self._host_files(calls)]
        files += [(name, text) for name, text in (self.own | self.included).items() if name != self._host_file]
        return CallProgram(self._with_data(files), ("-Xmaxerrs", "1000") if calls else ())

    def _main(self, count: int) -> str:
        package = package_of(self.own[self._host_file])
        classes = []
        for text in self.own.values():
            prefix = f"{package_of(text)}.".lstrip(".")
            classes += [f'"{prefix}{name}"' for name in declarations(text).types]
        return _MAIN % {
            "package": package and f"package {package};",
            "classes": ", ".join(classes),
            "cases": " ".join(f"case {number}: {self._host}.judgeCall{number}(); break;" for number in range(count)),
            "start": START,
            "end": END,
        }

    def _host_files(self, calls: Sequence[str]) -> list[tuple[str, str]]:
        """What follows the host class moves to a file of its own, so that all the student's lines keep their number."""
        name = self._host_file
        text = self.own[self._host_file]
        end = closing_brace(text, self._host)
        if not calls or end is None:
            return [(name, text)]
        start = _heading_length(text)
        methods = "".join(
            f"\nstatic void judgeCall{number}() throws java.lang.Throwable {{ {call}\n}}"
            for number, call in enumerate(map(_terminated, calls))
        )
        files = [(name, f"{text[:start]}{self._imports()}{text[start:end]};{methods}\n}}\n")]
        if lexical.code_of(text[end + 1 :], "java").strip("; \t\n"):
            files.append((name, text[:start] + "\n" * text.count("\n", start, end) + text[end + 1 :]))
        return files

    def _imports(self) -> str:
        packages = {package_of(text) for text in (self.own | self.included).values()} - {""}
        imports = _IMPORTS + "".join(f"import {package}.*; " for package in sorted(packages))
        code = lexical.code_of(self.own[self._host_file], "java")
        if re.search(r"\bimport\s+java\.awt\.\*", code) and not re.search(r"\bimport\s[\w.]+\.List\s*;", code):
            imports += "import java.util.List; "  # java.awt has a List too
        return imports

    def faults(self, calls: Sequence[str], output: str) -> dict[str, CallFault]:
        text = self.own[self._host_file]
        line = text.count("\n", 0, closing_brace(text, self._host) or 0) + 2
        call_at: dict[int, str] = {}
        for call in calls:
            length = call.count("\n") + 2
            call_at |= dict.fromkeys(range(line, line + length), call)
            line += length
        faults: dict[str, CallFault] = {}
        for error in re.finditer(_ERROR, output):
            if error["file"] == self._host_file and int(error["line"]) in call_at:
                faults.setdefault(call_at[int(error["line"])], self._fault(error["text"], error["details"]))
        return faults

    def _fault(self, text: str, details: str) -> CallFault:
        missing = re.search(r"symbol: +\w+ (?:<[^>]*>)?([\w$]+)", details) or re.match(r"package (\S+) does not", text)
        if missing:
            return CallFault(self.missing(missing[1]), Cause.UNDECLARED)
        said = "; ".join(" ".join(line.split()) for line in (text.rstrip(";"), *details.splitlines()[:2]))
        if "differ in length" in details:
            return CallFault(shortened(f"a method has the wrong number of parameters: {said}"))
        return CallFault(shortened(f"the call does not compile: {said}"))

    def _defined(self) -> set[str]:
        return set().union(*(method_names(text) | _types(text) for text in self.own.values()))

    def own_trace(self, error: bytes) -> bytes:
        return re.sub(_OUR_FRAMES, b"", error)


def _types(text: str) -> set[str]:
    return set(declarations(text).types)


def _heading_length(text: str) -> int:
    """That of the package line and the imports."""
    heading = re.match(_HEADING, lexical.code_of(text, "java"))
    return heading.end() if heading else 0


def _terminated(call: str) -> str:
    """The call with its last semicolon, which a teacher may leave out."""
    code = lexical.code_of(call, "java", keep_strings=True).rstrip()
    return call if code.endswith((";", "}")) else f"{call[: len(code)]};{call[len(code) :]}"


def _replaced(text: str, pattern: str, replacement: str) -> str:
    """Replaces a pattern in the code, but not in comments and strings. The lines keep their numbers."""
    parts = []
    position = 0
    for found in re.finditer(pattern, lexical.code_of(text, "java")):
        parts += [text[position : found.start()], replacement, "\n" * found[0].count("\n")]
        position = found.end()
    return "".join(parts) + text[position:]


def _renamed(text: str, old: str, new: str) -> str:
    if new in used_names(text, "java"):  # the student's Stack is not to be taken for java.util's
        text = _replaced(text, rf"\bimport\s++java[\w.]*\.{new}\s*+;", "")
    return _replaced(text, rf"(?<![\w$]){re.escape(old)}(?![\w$])", new)


def _without_package(text: str, package: str) -> str:
    text = _replaced(text, rf"\b(?:package\s++{package}|import\s++{package}\.(?:\*|[\w$]++))\s*+;", "")
    return _replaced(text, rf"(?<![\w$.]){package}\.(?=[A-Z][a-z])", "")
