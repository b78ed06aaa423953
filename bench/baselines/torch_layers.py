#!/usr/bin/env python3
"""4,096 networks of 256-256-256-10 on 1,024 cases, as PyTorch's batched products in bf16."""

import itertools
import json
import statistics
import time

import torch

NETWORKS, CASES, SIZES = 4096, 1024, (256, 256, 256, 10)


def noise(*shape: int) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16) / 16


def main() -> None:
    inputs = noise(CASES, SIZES[0]).expand(NETWORKS, -1, -1)
    layers = [(noise(NETWORKS, n, m), noise(NETWORKS, 1, m)) for n, m in itertools.pairwise(SIZES)]
    times = []
    for _ in range(6):
        torch.cuda.synchronize()
        started = time.perf_counter()
        values = inputs
        for depth, (weights, biases) in enumerate(layers):
            values = torch.baddbmm(biases, values.tanh_() if depth > 0 else values, weights)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - started)
    # The first is a warm-up.
    print(json.dumps({"torch": torch.__version__, "seconds": statistics.median(times[1:])}))


if __name__ == "__main__":
    main()
