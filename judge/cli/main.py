"""The `judge` command: its global options, its table of commands, and the one place where errors become exits."""

import io
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import click

from judge.cli.session import Session, say
from judge.model.errors import InputError, JudgeError
from judge.model.run import Isolation

# The module of each command, in the order of --help. It is imported only when it is needed.
COMMANDS = {
    "run": "run",
    "grade": "grade",
    "total": "total",
    "publish": "publish",
    "serve": "serve",
    "account": "serve",
    "backup": "backup",
    "restore": "backup",
    "init": "scaffold",
    "new": "scaffold",
    "generate": "verify",
    "verify": "verify",
    "stress": "strength",
    "mutate": "strength",
    "import": "kattis",
    "export": "kattis",
    "doctor": "doctor",
}
BAD_INPUT, JUDGE_ERROR, INTERRUPTED = 2, 3, 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"judge.cli.{COMMANDS[cmd_name]}"), f"{cmd_name}_command")
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "root",
    metavar="SET",
    type=click.Path(path_type=Path),
    help="The problem set. Default: the nearest one at or above this folder, else the bundled one.",
)
@click.option(
    "--isolation",
    type=click.Choice([level.value for level in Isolation]),
    envvar="JUDGE_ISOLATION",
    help="Use this level of sandbox, not the best one within reach.",
)
@click.option("--no-warm", is_flag=True, envvar="JUDGE_NO_WARM", help="Start Python afresh for every test.")
@click.version_option(package_name="course-judge")
@click.pass_context
def cli(context: click.Context, root: Path | None, isolation: str | None, no_warm: bool) -> None:
    """Grade students' programs, generate hidden tests and publish problem sets.

    Exit status: 0 done, 1 a negative answer, 2 bad input or usage, 3 a judge error.
    """
    context.obj = Session(root, Isolation(isolation) if isolation else None, warm=not no_warm)
    context.call_on_close(context.obj.close)


def run_command_line() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    sys.exit(_status())


def _status() -> int:
    try:
        return int(cli.main(prog_name="judge", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        say("interrupted; the same command goes on from here")
        return INTERRUPTED
    except InputError as error:
        say(f"error: {error}")
        return BAD_INPUT
    except JudgeError as error:
        say(f"judge error: {error}")
        return JUDGE_ERROR
    except OSError as error:
        return _report_os_error(error)
    except Exception as error:
        if os.environ.get("JUDGE_DEBUG"):
            raise
        say(
            f"judge error: {type(error).__name__}: {error}\nThis is a fault in course-judge. JUDGE_DEBUG=1 shows where."
        )
        return JUDGE_ERROR


def _report_os_error(error: OSError) -> int:
    import errno

    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        say(f"judge error: {cause}; free some space, and the same command goes on from here")
        return JUDGE_ERROR
    wrong_path = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP)
    if error.filename and error.errno in (*wrong_path, errno.EACCES, errno.EROFS):
        say(f"error: {cause}")
        return BAD_INPUT
    say(f"judge error: {cause}")
    return JUDGE_ERROR
