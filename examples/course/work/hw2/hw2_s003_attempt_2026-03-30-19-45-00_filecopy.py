import sys
from pathlib import Path

if len(sys.argv) != 3:
    print("Usage: two file names")
    raise SystemExit(1)
Path(sys.argv[2]).write_bytes(Path(sys.argv[1]).read_bytes())
