"""Runs a program that brings its own `build` and `run` scripts. It lies beside this file, in a zip."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

if __name__ == "__main__":
    folder = Path("program").absolute()
    with zipfile.ZipFile("program.zip") as archive:
        archive.extractall(folder)
    for path in folder.rglob("*"):
        path.chmod(0o755)
    if (folder / "build").exists():
        # The standard streams belong to the submission.
        subprocess.run(["sh", "-c", "./build"], cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
    os.execvp("sh", ["sh", "-c", 'exec "$0" "$@"', str(folder / "run"), *sys.argv[1:]])
