"""This build beside a released one, which GBENCH_RELEASED names."""

import csv
import io
import os
import statistics
import tempfile
import time
from collections.abc import Iterator

from .common import Result, output

TURNS = 5
SWEEP = "stream cuda-hip native --array-size [1024-268435456:*2]"
COMMANDS = [
    SWEEP,
    "stream cuda-hip native --array-size [4096,1048576,67108864] --kernels [triad] --cache cold",
    "sleep cuda-hip --duration-us [0,25,100]",
    "stencils cuda-hip horizontal-diffusion tuned --domain 1024 1024 80 --dtype float32",
    "stencils cuda-hip vertical-advection tuned --domain 1024 1024 80 --dtype float32",
    "histogram cuda-hip even native --bins [100,60000]",
]

Times = dict[tuple[str, str], list[float]]


def run_once(gbench: str, command: str, times: Times) -> float:
    """Adds each row's times to `times`, and returns the command's own seconds."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        text = output([gbench, *command.split()], {"XDG_CACHE_HOME": cache})
        taken = time.perf_counter() - start
    for row in csv.DictReader(io.StringIO(text)):
        for column in ("median-time", "batch-time"):
            times.setdefault((row["row"], column), []).append(1e6 * float(row[column]))
    return taken


def gpu_released(gbench: str) -> Iterator[Result]:
    released = os.environ.get("GBENCH_RELEASED")
    if not released:
        print("gpu-released: set GBENCH_RELEASED to a released gbench")
        return
    for command in COMMANDS:
        ours: Times = {}
        theirs: Times = {}
        turns = [
            (run_once(gbench, command, ours), run_once(released, command, theirs))
            for _ in range(TURNS)
        ]
        own, other = (statistics.median(side) for side in zip(*turns, strict=True))
        yield Result(f"{command[:45]}", "s", own, "released, empty kernel cache", other)
        pairs = [(statistics.median(ours[key]), statistics.median(theirs[key])) for key in ours]
        # The allowance is 0.3% or 0.3 µs, whichever is more.
        own, other = max(pairs, key=lambda pair: abs(pair[0] - pair[1]) / max(0.003 * pair[1], 0.3))
        yield Result(f"  the farthest of its {len(pairs)} times", "µs", own, "released", other)
