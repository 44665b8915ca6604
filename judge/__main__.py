"""The start of the `judge` command, which is also `python -m judge`."""

import gc
import signal


def main() -> None:
    # Until there is something to tidy up, Ctrl-C may end us at once, and without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports make many objects and no garbage. Looking for some would add a tenth to a short run.
    gc.disable()
    from judge.cli.main import run_command_line

    gc.freeze()
    gc.enable()
    run_command_line()


if __name__ == "__main__":
    main()
