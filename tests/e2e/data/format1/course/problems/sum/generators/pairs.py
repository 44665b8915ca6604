import sys

from judge.kit import Random

most, draw = int(sys.argv[2]), Random(int(sys.argv[4]))
print(draw.randint(0, most), draw.randint(0, most))
