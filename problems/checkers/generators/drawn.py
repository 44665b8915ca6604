"""One case, from the rows of a picture given as arguments. See layout.from_picture for the marks."""

import sys

from layout import from_picture

print(from_picture(sys.argv[1:]), end="")
