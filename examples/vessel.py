"""A worker for vessel-space.toml: a pressure vessel's cost, and then its three constraints."""

import math
import sys

for line in sys.stdin:
    shell, head, r, length = map(float, line.split())
    shell, head = shell / 16, head / 16
    cost = 0.6224 * shell * r * length + 1.7781 * head * r**2
    cost += 3.1661 * shell**2 * length + 19.84 * shell**2 * r
    volume = math.pi * r**2 * (length + 4 / 3 * r)
    print(cost, 0.0193 * r - shell, 0.00954 * r - head, 1296000 - volume, flush=True)
