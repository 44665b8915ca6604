"""Runs Pygments in a process of its own, where a timer can stop it.

Some lexers take minutes over one match in text such as a long run of spaces. Only a signal interrupts a match, and
only in a process's main thread.
"""

import atexit
import pickle
import signal
import subprocess
import sys
import threading
from array import array
from contextlib import suppress
from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import STANDARD_TYPES, _TokenType
from pygments.util import ClassNotFound

KINDS = tuple(STANDARD_TYPES)
# Processor time for one text. A program needs less than a quarter of it.
_SECONDS = 0.1
_SECONDS_PER_CHARACTER = 30e-6
_START = "import sys; sys.path[:] = sys.argv[1:]; from judge.languages.lexer_process import serve; serve()"


class LexerProcess:
    """Starts when it is first needed, and again if it was ended. Threads may share it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def lex(self, text: str, lexer: str) -> tuple[bytes, bytes]:
        """Each token's index in KINDS, and its end as an unsigned short. They stop where the time ran out."""
        with self._lock:
            try:
                return self._ask(text, lexer)
            except (EOFError, OSError):
                return self._ask(text, lexer)

    def _ask(self, text: str, lexer: str) -> tuple[bytes, bytes]:
        if self._process is None:
            command = [sys.executable, "-P", "-c", _START, *sys.path]
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        try:
            pickle.dump((text, lexer), self._process.stdin)
            self._process.stdin.flush()
            kinds, ends = pickle.load(self._process.stdout)
        except BaseException:  # a late answer must not be taken for the next text's
            self._stop()
            raise
        return kinds, ends

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    """Answers requests on the standard streams until they are closed."""
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)  # which raises KeyboardInterrupt
    with suppress(EOFError, BrokenPipeError):
        while True:
            text, lexer = pickle.load(sys.stdin.buffer)
            pickle.dump(_lex(text, find_lexer(lexer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


@lru_cache(maxsize=256)  # any word after a Markdown fence is looked up
def find_lexer(alias: str) -> Lexer:
    """Returns the Pygments lexer with this alias, or the lexer of plain text if there is none."""
    try:
        lexer: Lexer = get_lexer_by_name(alias)
    except ClassNotFound:
        lexer = TextLexer()
    return lexer


def _lex(text: str, lexer: Lexer) -> tuple[bytes, bytes]:
    kinds, ends = bytearray(), array("H")
    done = 0
    with suppress(KeyboardInterrupt, RecursionError):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS + _SECONDS_PER_CHARACTER * len(text))
            for _, kind, value in lexer.get_tokens_unprocessed(text + "\n"):  # lexers expect a final line end
                if value and done < len(text):
                    done = min(done + len(value), len(text))
                    kinds.append(_kind_index(kind))
                    ends.append(done)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return bytes(kinds[: len(ends)]), ends.tobytes()


@cache
def _kind_index(kind: _TokenType) -> int:
    """Returns the kind's index in KINDS. A lexer's own kind counts as its nearest standard ancestor."""
    return KINDS.index(kind) if kind in STANDARD_TYPES else _kind_index(kind.parent)
