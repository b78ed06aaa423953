import sys

for line in sys.stdin:
    genome = [float(word) for word in line.split()]
    print(sum((x - 1) ** 2 for x in genome), flush=True)
