import sys
from pathlib import Path

answer = Path(sys.argv[2]).read_text().split()
if sys.stdin.read().split() == answer:
    sys.exit(42)
Path(sys.argv[3], "teammessage.txt").write_text("That is not the larger one.")
Path(sys.argv[3], "judgemessage.txt").write_text(f"expected {answer}")
sys.exit(43)
