"""This build beside a released one, which GBENCH_RELEASED names."""

import csv
import io
import os
import statistics
import tempfile
import time
from collections.abc import Iterator

from .common import TEN_SAMPLES, Result, Row, median_rate, output, rows

TURNS = 5
SWEEP = "stream cuda-hip native --array-size [1024-268435456:*2]"
BOTH = "--cache [cold,warm]"
DOMAINS = f"--domain [n=128,256,1024] [n=] 80 --dtype float32 {BOTH}"
SAME_KERNELS = [
    SWEEP,
    f"stream cuda-hip native --array-size [2^12,2^22,2^26] --kernels [triad,nstream,dot] {BOTH}",
    "sleep cuda-hip --duration-us [0,2,25,100]",
    f"stencils cuda-hip horizontal-diffusion tuned {DOMAINS}",
]
# The release has other kernels here, so only --no-verify shows what verifying does to the times.
NEW_KERNELS = [
    f"stencils cuda-hip vertical-advection tuned {DOMAINS}",
    f"histogram cuda-hip even native --bins [100,60000] --elements [2^22,2^28] {BOTH}",
]
HISTOGRAMS = (
    "--bins [32,2000,16384,45000,90000,200000,300000,2097152] --entropy [1,0.544,0.201] "
    "--dtype [int32,float32] --elements 200000003"
)
STENCILS = (
    "--domain [d=1024,900,900,512] [d=1024,700,700,512] [d=80,60,137,160] --dtype [float32,float64]"
)
LARGE_PROBLEMS = {
    "even": f"histogram cuda-hip even native {HISTOGRAMS}",
    "range": f"histogram cuda-hip range native {HISTOGRAMS}",
    "Laplacian": f"stencils cuda-hip basic laplacian {STENCILS}",
    "diffusion": f"stencils cuda-hip horizontal-diffusion tuned {STENCILS}",
    "advection": f"stencils cuda-hip vertical-advection tuned {STENCILS}",
}

Times = dict[tuple[str, str], list[float]]


def run_once(command: list[str], times: Times) -> float:
    """Adds each row's times to `times`, and returns the command's own seconds."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        text = output(command, {"XDG_CACHE_HOME": cache})
        taken = time.perf_counter() - start
    for row in csv.DictReader(io.StringIO(text)):
        for column in ("median-time", "batch-time"):
            times.setdefault((row["row"], column), []).append(1e6 * float(row[column]))
    return taken


def share_of_allowance(times: tuple[float, float]) -> float:
    """Two times in µs agree within 0.3% or 0.3 µs, whichever is more."""
    return abs(times[0] - times[1]) / max(0.003 * times[1], 0.3)


def beside(command: list[str], peer: str, peers_command: list[str]) -> Iterator[Result]:
    ours: Times = {}
    theirs: Times = {}
    # NVRTC keeps its programs in the driver's cache too, and both must find them there.
    for either in (command, peers_command):
        run_once(either, {})
    turns = [(run_once(command, ours), run_once(peers_command, theirs)) for _ in range(TURNS)]
    own, other = (statistics.median(side) for side in zip(*turns, strict=True))
    yield Result(" ".join(command[1:])[:45], "s", own, f"{peer}, empty kernel cache", other)
    yield Result("  the slowest turn", "s", max(turn[0] for turn in turns))
    pairs = [(statistics.median(ours[key]), statistics.median(theirs[key])) for key in ours]
    within = sum(share_of_allowance(pair) <= 1 for pair in pairs)
    own, other = max(pairs, key=share_of_allowance)
    yield Result(f"  {within} of {len(pairs)} times agree; the farthest", "µs", own, peer, other)


def gpu_released(gbench: str) -> Iterator[Result]:
    released = os.environ.get("GBENCH_RELEASED")
    if not released:
        print("gpu-released: set GBENCH_RELEASED to a released gbench")
        return
    for words in map(str.split, SAME_KERNELS):
        yield from beside([gbench, *words], "released", [released, *words])
    for words in map(str.split, NEW_KERNELS):
        yield from beside([gbench, *words], "--no-verify", [gbench, *words, "--no-verify"])


def problem_of(row: Row) -> str:
    columns = ("dtype", "bins", "entropy", "domain-0", "domain-1", "domain-2")
    return " ".join(row[column] for column in columns if column in row)


def gpu_released_rates(gbench: str) -> Iterator[Result]:
    """The points that have lost more than 2% of the release's rate, or else the closest one."""
    released = os.environ.get("GBENCH_RELEASED")
    if not released:
        print("gpu-released-rates: set GBENCH_RELEASED to a released gbench")
        return
    for name, command in LARGE_PROBLEMS.items():
        sides = (rows([binary, *command.split(), *TEN_SAMPLES]) for binary in (gbench, released))
        points = [
            (problem_of(own), median_rate(own), median_rate(other))
            for own, other in zip(*sides, strict=True)
        ]
        points.sort(key=lambda point: point[1] / point[2])
        slower = sum(own < 0.98 * other for _, own, other in points)
        yield Result(f"{name}: points that lose over 2%", f"of {len(points)}", slower)
        for problem, own, other in points[: max(slower, 1)]:
            yield Result(f"  {problem}", "GB/s", own, "released", other)
