import shutil
import sys

if len(sys.argv) != 3:
    print("Usage: copy FROM TO")
    sys.exit(1)
shutil.copyfile(sys.argv[1], sys.argv[2])
