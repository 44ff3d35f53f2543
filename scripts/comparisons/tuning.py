"""--tune beside an exhaustive sweep."""

import tempfile
import time
from collections.abc import Iterator

from .common import Result, Row, rows

# Each sweep covers the options of the tuner's space that matter most. The whole would take an hour.
PROBLEMS = {
    "triad": (
        "stream cuda-hip native --kernels [triad]",
        "--block-size [64-1024:*2] --vector-size [1-4:*2] --unroll-factor [1-8:*2] "
        "--prefetch-distance [0,128Ki,384Ki,768Ki] --shared-memory [0,24Ki,48Ki]",
    ),
    "j-scan-otf": (
        "stencils cuda-hip horizontal-diffusion j-scan-otf --domain 1024 1024 80 --dtype float32",
        "--block-size [32-1024:*2] [1-64:*2] [1-8:*2] --alignment [32-128:*2] "
        "--constant-strides=[false,true]",
    ),
}


def best_and_seconds(gbench: str, options: str) -> tuple[float, float]:
    """The least time in µs, and what it took to find with an empty kernel cache."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        found: list[Row] = rows(["env", f"XDG_CACHE_HOME={cache}", gbench, *options.split()])
        taken = time.perf_counter() - start
    return min(1e6 * float(row["time"]) for row in found if row["status"] == "ok"), taken


def gpu_tune(gbench: str) -> Iterator[Result]:
    for name, (problem, ranges) in PROBLEMS.items():
        best, sweep_seconds = best_and_seconds(gbench, f"{problem} {ranges} --no-batch -s")
        for seed in (1, 2, 3):
            tuned, taken = best_and_seconds(gbench, f"{problem} --tune --seed {seed}")
            yield Result(f"{name}, seed {seed}", "µs", tuned, "exhaustive sweep", best)
            yield Result("  found in", "s", taken, "exhaustive sweep", sweep_seconds)
