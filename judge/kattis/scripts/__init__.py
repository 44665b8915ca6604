"""Programs that are copied into imported problems and exported packages.

They run under other judges' interpreters too, so they use the standard library alone and suit Python 3.8.
"""

from pathlib import Path


def script(name: str) -> bytes:
    return Path(__file__).with_name(name).read_bytes()
