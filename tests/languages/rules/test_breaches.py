"""What breaks a rule. In each source, the line that must be named ends in a comment that says HERE."""

import pytest

from judge.languages.rules.breaches import breaches
from judge.languages.rules.c_like import token_facts
from judge.languages.rules.python import python_facts

FORBIDDEN = {
    "python": [
        ("sorted", "x = 1\nprint(sorted([x]))  # HERE"),
        ("sorted", "s = sorted  # HERE"),
        ("sorted", "sorted = sorted  # HERE"),
        ("sorted", "def f(a, sorted=sorted):  # HERE\n return sorted(a)"),
        ("sorted", "import builtins as b\nb.sorted([])  # HERE"),
        ("sorted", "from builtins import sorted as s  # HERE"),
        ("sorted", "getattr(__builtins__, 'sorted')([])  # HERE"),
        ("sorted", "__import__('builtins').sorted([])  # HERE"),
        ("sorted", "print(f'{sorted([])}')  # HERE"),
        ("sorted", "def g(sorted): return sorted\ndef f(a): return sorted(a)  # HERE"),
        ("sorted", "class A:\n def sorted(self):\n  return sorted(self.a)  # HERE"),
        ("sorted", "# sorted\nprint('sorted', end='')\nf(sorted=1)\nx.sorted"),
        ("sorted", "def f(a): return sorted(a)\ndef sorted(a): return a\nsorted([])"),
        ("sorted", "def f(a):\n sorted = []\n return [sorted for _ in a]"),
        ("sum", "sum = sum([1])  # HERE"),
        ("sum", "def f(a): return sum(a)  # HERE\nsum = f([])"),
        ("sum", "sum = 0\nfor x in []: sum += x\nprint(sum)\ndef f(): return sum"),
        ("max", "for x in []:\n if x and x > max: pass\n max = x"),
        ("math.sqrt", "from math import *\nsqrt(2)  # HERE"),
        ("sqrt", "import math\nmath.sqrt(2)  # HERE"),
        (".sort", "def sort(a):\n a.sort()  # HERE"),
        (".sort", "list.sort([])  # HERE"),
        (".sort", "class A:\n def __init__(self): self.a = []\n def sort(self): self.a.sort()  # HERE"),
        (".sort", "class A:\n def sort(self): self.sort()\na = A()\na.sort()\nA().sort()"),
        (".count", "class A:\n def f(self, other):\n  self.count = 0\n  return self.count + other.count"),
        ("import heapq", "import os, heapq as h  # HERE"),
        ("import heapq", "def f():\n from heapq import heappush  # HERE"),
        ("import heapq", "h = __import__('heapq')  # HERE"),
        ("import heapq", "import importlib\nimportlib.import_module('heapq')  # HERE"),
        ("import os", "import os.path  # HERE"),
        ("import heapq", "import heapqx\nheapq = 'import heapq'"),
        ("import", "import math  # HERE"),
        ("for", "x = [\n i\n for i in []]  # HERE"),
        ("for", "before = 'for'  # for\nwhile before: break"),
        ("while", "while 1: pass  # HERE"),
        ("lambda", "f = lambda: 1  # HERE"),
    ],
    "c": [
        ("qsort", "int main() {\n qsort(a, 1, 1, f); // HERE\n}"),
        ("qsort", "#define S qsort // HERE\n"),
        ("qsort", "void qsort(void *, int); // HERE\nint main() { qsort(a, 1); }"),
        ("qsort", 'void qsort(int *a) {}\nint main() { qsort(a); puts("qsort"); /* qsort */ }'),
        ("qsort", "#if 0\nqsort();\n#endif\n"),
        ("strlen", "int f(char *s) {\n return 2 * strlen(s); // HERE\n}"),
        ("max", "int f(int a, int *max) { return *max; }\nint g() { int a, max; max++; return max; }"),
        ("max", "int f() { int max = 0; return max; }\nint g() { return a > max(1, 2); } // HERE"),
        ("sort", "void sort(V &v) {\n std::sort(v.begin(), v.end()); // HERE\n}"),
        ("std::sort", "int main() { if (a) b; else sort(a, b); } // HERE"),
        ("sort", "struct L { void sort() {} };\nint main() { sort(a, b); } // HERE"),
        ("count", "int main() { vector<int> count(3); count[0]++; p.count(1); }"),
        ("vector", "#include <vector>\nvoid f(const vector<int> &v) {} // HERE"),
        (".sort", "int main() { list<int> l; l.sort(); } // HERE"),
        (".sort", "struct L { void sort() {} };\nint main() { L l; l.sort(); }"),
        ("#include <algorithm>", "# include<algorithm> // HERE"),
        ("#include <algorithm>", "#include <bits/stdc++.h> // HERE"),
        ("#include <string.h>", "#include <cstring> // HERE"),
        ("#include <algorithm>", '// #include <algorithm>\nauto s = "#include <algorithm>";'),
        ("for", "int main() { char c = '\"';\n for (;;) {} } // HERE"),
        ("goto", "int main() { a: goto a; } // HERE"),
        ("lambda", "auto f = [&](int a) { return a; }; // HERE"),
    ],
    "java": [
        ("import java.util.Arrays", "import java.util.Arrays; // HERE"),
        ("import java.util.Arrays", "import static java.util.Arrays.sort; // HERE"),
        ("import java.util.Arrays", "import java.util.*;\nclass A { void f() { Arrays.sort(a); } } // HERE"),
        ("import java.util.Arrays", "class A { void f() { java.util.Arrays.sort(a); } } // HERE"),
        ("import java.util.Arrays", "import java.util.*;\nclass A { Scanner s; }"),
        ("Arrays.sort", "class A { void sort(int[] a) { Arrays.sort(a); } } // HERE"),
        (".sort", "class A { void sort(int[] a) { Arrays.sort(a); } } // HERE"),
        (".sort", "class A { void sort(List<B> a) { a.sort(null); } } // HERE"),
        ("sort", "class A { static void sort(int[] a) {} void f() { sort(a); A.sort(a); } }"),
        ("ArrayList", "class A { Object a = new ArrayList(); } // HERE"),
        ("lambda", "class A { F f = (a, b) -> a; } // HERE"),
        ("lambda", "class A { void f() { switch (a) { case 1 -> g(); default -> h(); } } }"),
    ],
    "javascript": [
        ("import fs", "const f = require('node:fs'); // HERE"),
        ("require('fs')", "import { a } from 'fs'; // HERE"),
        ("require", "const f = require('fs'); // HERE"),
        ("import fs", "const f = \"require('fs')\";"),
        (".sort", "const a = `x\n${b.map(x => `${x}`).sort()}`; // HERE"),
        (".sort", "const a = /'/; b.sort(); // HERE"),
        ("for", "const a = /for/, b = `for ${a} for`; Symbol.for(a);"),
        ("Math.max", "if (Math.max(a, b)) f(); // HERE"),
        ("Math.max", "function max(a) { return Math.max(...a); } // HERE"),
        ("max", "function f(a, max) { return max; }\nconst g = () => { let max = 1; return {max: max}; };"),
    ],
    "pascal": [("for", "begin { for }\n FOR i := 1 to 2 do; // HERE\nend.")],
}
RECURSIVE = {
    "python": [
        (True, "def f(n): return f(n - 1)"),
        (True, "def f(n): return g(n)\ndef g(n): return f(n)"),
        (True, "def f(n):\n def go(n): return go(n)\n return go(n)"),
        (True, "def f(a): return sum(map(f, a))"),
        (True, "f = lambda n: f(n)"),
        (True, "def g(n): return [g(i) for i in n]\nf = g"),
        (True, "class A:\n def f(self): return self._g()\n def _g(self): return self.left._g()"),
        (False, "def f(n):\n 'f(n)'\n return n\ndef g(): g()\nf(f(1))"),
        (False, "def f(n):\n def unused(): unused()\n return n"),
        (False, "def f(n): return f(n)\ndef f(n): return n"),
        (False, "def f(f): return f(1)"),
        (False, "import math\ndef f(n): return math.f(n)"),
        (False, "class A(B):\n def f(self): return super().f()"),
        (False, "def g(): g()"),
    ],
    "c": [
        (True, "int f(int n) { return n * f(n - 1); }"),
        (True, "int g(int);\nint f(int n) { return g(n); }\nint g(int n) { if (n) g(n); }"),
        (True, "int T::f() const { return left->f(); }"),
        (True, "int f() { function<int(int)> go = [&](int n) { return go(n); }; return go(1); }"),
        (False, "int f(int);\nint f(int n) { /* f(n) */ return n; }\nint main() { f(f(1)); }"),
        (False, "int f(int n) { int f = 1; return g(f); }"),
        (False, "int f(int n) { return std::f(n); }"),
    ],
    "java": [
        (True, "class A { int f(int[] a) { return f(a, 0); } int f(int[] a, int i) throws E { return f(a, i); } }"),
        (False, "class A { int f(int[] a) { return f(a, 0); } int f(int[] a, int i) { return i; } }"),
        (False, "class A { List<B> items; void f(B b) { items.f(b); } }"),
    ],
    "javascript": [
        (True, "const f = n => n ? f(n - 1) : 0;"),
        (True, "class A { f(n) { return this.f(n); } }"),
        (False, "const f = n => n\nconsole.log(f(1))"),
        (False, "function f(a) { return a.f(); }"),
    ],
    "rust": [(True, "fn f<T>(n: T) -> T { if g(n) { f(n) } else { n } }")],
    "pascal": [
        (True, "function F(n: integer): integer; begin F := f(n - 1) end; begin end."),
        (False, "function F(n: integer): integer; begin F := n; end; begin f(1) end."),
    ],
}


def check(family, source, forbid=(), recursive=()):
    facts = python_facts({"a.x": source}) if family == "python" else token_facts({"a.x": source}, family)
    return breaches(facts, forbid, recursive, family)


def flat(table):
    return [(family, *case) for family, cases in table.items() for case in cases]


@pytest.mark.parametrize(("family", "rule", "source"), flat(FORBIDDEN))
def test_a_forbidden_thing_is_found_at_its_line_and_nowhere_else(family, rule, source):
    lines = [number for number, line in enumerate(source.split("\n"), 1) if "HERE" in line]
    found = [(breach.message.partition(":")[0], breach.certain) for breach in check(family, source, [rule])]
    assert found == [(f"a.x, line {line}", True) for line in lines]


@pytest.mark.parametrize(("family", "recurses", "source"), flat(RECURSIVE))
def test_recursion(family, recurses, source):
    assert (check(family, source, recursive=["f"]) == []) == recurses


def test_a_method_that_may_be_the_students_own_is_no_certain_breach():
    (breach,) = check("python", "class A:\n def sort(self): pass\ndef f(a): a.sort()", [".sort"])
    assert not breach.certain


def test_the_students_other_modules_are_their_own():
    main = "import heapq\nfrom tools import *\nimport tools\ndef f(a): return tools.sort(sorted(a))"
    tools = "def sorted(a): return a\ndef sort(a): return sort(a)"
    facts = python_facts({"a.py": main, "tools.py": tools, "heapq.py": ""})
    assert breaches(facts, ["sorted", ".sort", "import heapq"], ["f"], "python") == []
