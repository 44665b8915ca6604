import sys

text = open(sys.argv[1]).read()
out = open(sys.argv[2], "w")
out.write(text)
out.close()
