"""What students write, and ways to end a program that a forked interpreter could get wrong. The input is `2 3`."""

IDIOMS = {
    # Reading
    "input": "print(sum(map(int, input().split())))",
    "input with a prompt": "print(input('Numbers: '))",
    "input past the end": "input()\ninput()",
    "readline as input": "import sys\ninput = sys.stdin.readline\nprint(input().split())",
    "bytes of stdin": "import sys\nprint(sys.stdin.buffer.read())",
    "lines of stdin": "import sys\nfor line in sys.stdin: print(line[::-1])",
    "open(0)": "print(*open(0))",
    "/dev/stdin": "print(open('/dev/stdin').read())",
    "os.read with fstat": "import io, os\nprint(io.BytesIO(os.read(0, os.fstat(0).st_size)).readline())",
    "mmap of stdin": "import mmap\nprint(mmap.mmap(0, 0, access=mmap.ACCESS_READ).readline())",
    "seek on stdin": "import sys\nsys.stdin.read()\nsys.stdin.seek(0)\nprint(input(), sys.stdin.isatty())",
    "fileinput": "import fileinput\nprint(list(fileinput.input()))",
    # Writing
    "no final newline": "import sys\nsys.stdout.write('5')",
    "bytes and text": "import os, sys\nprint('a')\nsys.stdout.buffer.write(b'b')\nos.write(1, b'c')",
    "non-ASCII": "import sys\nprint('é ∑ 漢', sys.stdout.encoding, sys.stdout.errors, sys.stdout.line_buffering)",
    "stderr": "import sys\nprint('debug', file=sys.stderr, end='')\nprint(5)",
    "open(1), never closed": "out = open(1, 'w')\nout.write('5')",
    "open(1) beside a function": "out = open(1, 'w')\ndef main(): out.write('5')\nmain()",
    "open(1) kept in a module": "import os\nos.kept = open(1, 'w')\nos.kept.write('5')",
    "open(1) as print": "import builtins\nbuiltins.print = open(1, 'w').write\nprint('5')",
    "open(1), then gc.freeze": "import gc\nout = open(1, 'w')\nout.write('5')\ngc.freeze()",
    "/dev/stdout": "out = open('/dev/stdout', 'w')\nprint(5, file=out)",
    "stdout replaced": "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')\nprint(5)",
    "stdout closed": "import sys\nprint(5)\nsys.stdout.close()",
    "descriptor 1 closed": "import os\nprint(5)\nos.close(1)",
    "buffer written at exit": "import atexit, io, sys\nsys.stdout = held = io.StringIO()\n"
    "atexit.register(lambda: sys.__stdout__.write(held.getvalue()))\nprint(5)",
    "output file, never closed": "out = open('word.out', 'w')\nout.write('5')",
    "stdout sent to a file": "import sys\nsys.stdout = open('word.out', 'w')\nprint(5)",
    "tempfile": "import tempfile as t\nwith t.TemporaryFile() as f, t.TemporaryDirectory(): print(f.write(b'5'))",
    "C's printf": "import ctypes\nctypes.CDLL(None).printf(b'5')",
    # Ending
    "exit()": "print(5)\nexit()",
    "quit(3)": "print(5)\nquit(3)",
    "sys.exit with text": "import sys\nsys.exit('no')",
    "sys.exit(main())": "import sys\ndef main(): return 7\nif __name__ == '__main__': sys.exit(main())",
    "os._exit": "import os\nprint(5)\nos._exit(0)",
    "an exception": "def f(): return 1 / 0\nprint(5)\nf()",
    "an exception and a hook": "import sys\nsys.excepthook = lambda *_: print('caught')\n[][0]",
    "a syntax error": "print(5",
    "a failed import": "import no_such_module",
    "KeyboardInterrupt": "raise KeyboardInterrupt",
    "abort": "import os\nos.abort()",
    "an alarm": "import signal\nsignal.setitimer(signal.ITIMER_REAL, 0.001)\nsignal.pause()",
    "atexit": "import atexit\natexit.register(print, 1)\natexit.register(print, 2)",
    "__del__": "class A:\n    def __del__(self): print('gone')\na = A()",
    "__del__ in a cycle": "class A:\n    def __del__(self): print('gone')\na = A()\na.me = a",
    "an unfinished generator": "def g():\n    try: yield\n    finally: print('closed')\nx = g()\nnext(x)",
    "weakref.finalize": "import weakref\nclass A: pass\na = A()\nweakref.finalize(a, print, 'gone')",
    "a weak reference's callback": "import _weakref, sys\nclass A: pass\na = A()\n"
    "sys.kept = _weakref.ref(a, lambda _, write=sys.stdout.write: write('gone'))",
    # Threads and stacks
    "a thread that is not joined": "import threading, time\n"
    "threading.Thread(target=lambda: (time.sleep(0.02), print(5))).start()",
    "a daemon thread": "import threading, time\nthreading.Thread(target=time.sleep, args=(9,), daemon=True).start()",
    "threading.stack_size": "import sys, threading\nsys.setrecursionlimit(10**6)\nthreading.stack_size(1 << 27)\n"
    "def f(n): return n and 1 + f(n - 1)\nthreading.Thread(target=lambda: print(f(50000))).start()",
    "a thread pool": "from concurrent.futures import ThreadPoolExecutor as Pool\nprint(*Pool(8).map(abs, [-1, 2]))",
    "a larger stack": "from resource import *\nsetrlimit(RLIMIT_STACK, (1 << 29, getrlimit(RLIMIT_STACK)[1]))",
    "asyncio": "import asyncio\nprint(asyncio.run(asyncio.sleep(0.001, 5)))",
    "endless recursion": "def f(n):\n    try: return f(n + 1)\n    except RecursionError: return n\nprint(f(0))",
    "lru_cache": "from functools import lru_cache\n@lru_cache(None)\ndef f(n): return n < 2 or f(n - 1) + f(n - 2)\n"
    "print(f(200))",
    # The interpreter's state
    "the order of a set": "print({'a', 'b', 'c', 'd', 'e'}, hash('judge'))",
    "seeded random": "import random\nrandom.seed(1)\nprint(random.random())",
    "common imports": "import math, heapq, re\nfrom collections import Counter\nfrom typing import List\n"
    "from decimal import Decimal\nprint(Counter(re.findall('.', 'aab')), Decimal(1) / 3, math.pi, List[int])",
    "dataclasses and pickle": "import dataclasses, pickle\n@dataclasses.dataclass\nclass P:\n    x: int\n"
    "print(pickle.loads(pickle.dumps(P(1))))",
    "a module of its own": "import helper\nprint(helper.VALUE)",
    "globals": "print(list(globals()), __name__, __file__, __doc__, __spec__, type(__builtins__))",
    "argv and path": "import sys\nprint(sys.argv, sys.orig_argv, sys.path, sys.flags)",
    "loaded modules": "import sys\nprint(sorted(sys.modules))",
    "the environment": "import os\nprint(sorted(os.environ), os.path.samefile(os.environ['HOME'], os.getcwd()))",
    "open descriptors": "import os\nprint(os.open('.', os.O_RDONLY), len(os.listdir('/proc/self/fd')))",
    "signal handlers": "import signal\nprint([signal.getsignal(n) for n in range(1, 32)], signal.set_wakeup_fd(-1))",
    "the collector": "import gc\nprint(gc.isenabled(), gc.get_threshold())",
    "the frame above": "import sys\nprint(sys._getframe().f_back, sys.exc_info())",
    "a warning": "import warnings\nwarnings.warn('careful')",
    "unittest.main": "import unittest\nclass T(unittest.TestCase):\n    def test(self): print(5)\n"
    "unittest.main(testRunner=unittest.TextTestRunner(open('log', 'w')))",
}
