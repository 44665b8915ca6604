"""Reads, builds and runs a program the way the engine does, and right programs that add two numbers."""

import os

import pytest

from judge.languages.building.builder import Builder, CompileError
from judge.languages.reading.source import read_program
from judge.model.program import SourceFile
from judge.model.run import Limits, Profile
from judge.model.units import MIB

TOOLS = {
    "pypy": "pypy3",
    "c": "gcc",
    "cpp": "g++",
    "java": "javac",
    "pascal": "fpc",
    "javascript": "node",
    "rust": "rustc",
}
SUFFIXES = {"python": ".py", "pypy": ".py", "c": ".c", "cpp": ".cpp", "java": ".java", "pascal": ".pas"}
SUFFIXES |= {"javascript": ".js", "rust": ".rs"}
PYTHON_SUM = "a, b = map(int, input().split())\nprint(a + b)\n"
SUMS = {
    "python": PYTHON_SUM,
    "pypy": PYTHON_SUM,
    "c": '#include <stdio.h>\nint main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b); return 0; }\n',
    "cpp": '#include <cstdio>\nint main() { int a, b; std::scanf("%d %d", &a, &b); std::printf("%d\\n", a + b); }\n',
    "java": "public class Sum { public static void main(String[] x) {\n"
    "  var in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }\n",
    "pascal": "program sum;\nvar a, b: longint;\nbegin read(a, b); writeln(a + b) end.\n",
    "javascript": "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ');\n"
    "console.log(+a + +b);\n",
    "rust": "fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap();\n"
    '  println!("{}", s.split_whitespace().map(|w| w.parse::<i64>().unwrap()).sum::<i64>()); }\n',
}


def case(language, *values, id=None):
    """One parameter set, which needs the language's toolchain."""
    marks = [pytest.mark.needs(TOOLS[language])] if language in TOOLS else []
    return pytest.param(language, *values, marks=marks, id=f"{language}-{id}" if id else language)


EVERY_LANGUAGE = [case(language) for language in SUMS]


def sources(files):
    return [SourceFile(name, data if isinstance(data, bytes) else data.encode()) for name, data in files.items()]


class Rig:
    """Wherever `files` is asked for, the text of one file will do."""

    def __init__(self, catalog, sandbox, cache, search_path=os.environ["PATH"]):
        self.catalog, self.sandbox, self.cache = catalog, sandbox, cache
        self.requests = []
        self.isolation = sandbox.isolation
        self.builder = Builder(catalog, self, cache, search_path)

    def run(self, request):
        self.requests.append(request.argv)
        return self.sandbox.run(request)

    def builds(self, name):
        """The commands so far that built this source file."""
        builds = [argv for argv in self.requests if "-fanalyzer" not in argv]
        return [argv for argv in builds if any(word.startswith("src/") and name in word for word in argv)]

    def build(self, language, files, flags=()):
        if not isinstance(files, dict):
            files = {"sum" + self.catalog.get(language).suffixes[0]: files}
        program = read_program(sources(files), self.catalog, language=language)
        return self.builder.build(program, Profile.SUBMISSION, flags, own=files)

    def start(self, executable, stdin=b"2 3\n", memory=256 * MIB, **options):
        return self.run(executable.request(Limits(time=20, memory=memory), stdin=stdin, **options))

    def output(self, language, files, flags=(), **options):
        outcome = self.start(self.build(language, files, flags), **options)
        assert outcome.ok, outcome
        return outcome.stdout.decode()

    def refusal(self, language, files, flags=()):
        with pytest.raises(CompileError) as caught:
            self.build(language, files, flags)
        return str(caught.value)
