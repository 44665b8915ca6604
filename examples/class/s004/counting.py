import sys

nums = [int(w) for w in sys.stdin.read().split()] + [0, 0]
while nums[0] > 0:
    m = nums.pop(0)
    n = nums.pop(0)
    found = [""]
    for y in range(m):
        ones = [str(x) for x in range(n) if nums.pop(0) == 1]
        found = found + [f + x for f in found for x in ones if x not in f]
    sizes = [len(f) for f in found]
    print("the maxnumber =", max(sizes))
    for k in range(1, max(sizes) + 1):
        print(k, ":", sizes.count(k))
