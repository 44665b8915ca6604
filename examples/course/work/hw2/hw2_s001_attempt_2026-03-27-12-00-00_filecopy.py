import sys

if len(sys.argv) == 3:
    with open(sys.argv[1]) as source, open(sys.argv[2], "w") as target:
        target.write(source.read())
else:
    print("usage: filecopy.py FROM TO")
    sys.exit(1)
