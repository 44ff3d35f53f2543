"""Stencils beside their floors, and beside sbench's strategies."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator

from .common import Result, median_rate, rows, sbench_rows, seconds

TYPES = ["float32", "float64"]
CPU_ROUNDS = 7
LARGE = "--domain 1024 1024 80"
FASTEST = [
    "basic copy",
    *(f"basic {kind}-average --axis {n}" for kind in ("onesided", "symmetric") for n in range(3)),
    "basic laplacian",
    "basic laplacian --along-z",
    "horizontal-diffusion tuned",
    "vertical-advection tuned",
]
# The block sizes that sbench uses on an H100, and its own unroll factors.
STRATEGIES = [
    ("horizontal-diffusion classic --block-size 32 12 1", ""),
    ("horizontal-diffusion on-the-fly --loop 3D --block-size 32 16 1", ""),
    ("horizontal-diffusion on-the-fly-incache --block-size 32 8 1", ""),
    ("horizontal-diffusion j-scan-otf --block-size 128 4 1", ""),
    ("horizontal-diffusion j-scan-otf-incache --block-size 128 4 1", ""),
    ("horizontal-diffusion j-scan-shared-mem --block-size 256 32 1", ""),
    ("horizontal-diffusion j-scan-shuffle --block-size 28 8 2", ""),
    ("horizontal-diffusion j-scan-shuffle-incache --block-size 28 8 2", ""),
    ("horizontal-diffusion j-scan-shuffle-systolic --block-size 28 4 3", ""),
    ("vertical-advection classic --block-size 128 1", "--unroll-factor 8"),
    ("vertical-advection local-mem --block-size 128 1", "--unroll-factor 28"),
    ("vertical-advection local-mem-merged --block-size 128 1", "--unroll-factor 2"),
    ("vertical-advection shared-mem --block-size {shared_columns} 1", "--unroll-factor 0"),
]


def gpu_command(words: str, dtype: str) -> list[str]:
    return ["stencils", "cuda-hip", *words.split(), "--dtype", dtype]


def short(words: str) -> str:
    return words.removeprefix("basic ").removeprefix("horizontal-").removeprefix("vertical-")


def gpu_stencils(gbench: str) -> Iterator[Result]:
    for dtype in TYPES:
        for words in FASTEST:
            (row,) = rows([gbench, *gpu_command(f"{words} {LARGE}", dtype)])
            (odd,) = rows([gbench, *gpu_command(f"{words} --domain 1021 1031 79", dtype)])
            note = f"{median_rate(row):.0f} GB/s; at 1021 × 1031 × 79, {median_rate(odd):.0f}"
            yield Result(f"{short(words)}, {dtype}", "µs", 1e6 * float(row["time"]), note)
        deep = "vertical-advection tuned --domain [n=1024,512,256] [n=512,512,256] [n=160,320,1280]"
        for row in rows([gbench, *gpu_command(deep, dtype)]):
            what = f"advection tuned, {row['domain-2']} levels, {dtype}"
            yield Result(what, "µs", 1e6 * float(row["time"]))
    with tempfile.TemporaryDirectory() as cache:
        slowest = max(
            seconds(
                [gbench, *gpu_command(f"{words} {LARGE}", "float64")],
                {"XDG_CACHE_HOME": f"{cache}/{n}"},
            )
            for n, words in enumerate([*FASTEST[-3:], STRATEGIES[0][0], STRATEGIES[-2][0]])
        )
    yield Result("The slowest of five points, empty cache", "s", slowest)


def gpu_stencils_sbench(gbench: str) -> Iterator[Result]:
    for dtype in TYPES:
        for pattern, their_tuning in STRATEGIES:
            words = pattern.format(shared_columns=64 if dtype == "float32" else 32)
            command = gpu_command(f"{words} {LARGE}", dtype)
            (row,) = rows([gbench, *command])
            what = f"{short(words.split(' --')[0])}, {dtype}"
            if not shutil.which("sbench"):
                yield Result(what, "µs", 1e6 * float(row["time"]))
                continue
            options = f"--alignment 128 --dry-runs 1 --no-verify {their_tuning}".split()
            target = ["--gpu-architecture", row["gpu-architecture"]]
            theirs = sbench_rows(["-e", "3", *command, *options, *target])
            their_time = statistics.median(float(other["time"]) for other in theirs)
            yield Result(what, "µs", 1e6 * float(row["time"]), "sbench", 1e6 * their_time)


def cpu_stencils(gbench: str) -> Iterator[Result]:
    triad = [gbench, "stream", "mc-calpin", "native", "--kernels", "triad", "--no-batch"]
    for words in ("basic laplacian", "horizontal-diffusion tuned", "vertical-advection tuned"):
        for domain in ("512 512 80", "509 515 79"):
            problem = f"{words} --domain {domain} --dtype float32 --no-batch"
            ours: list[float] = []
            triads: list[float] = []
            # Taking turns spreads a busy neighbour's noise over both.
            for _ in range(CPU_ROUNDS):
                triads += map(median_rate, rows(triad))
                ours += map(median_rate, rows([gbench, "stencils", "openmp", *problem.split()]))
            what = f"CPU {short(words)}, {domain}"
            yield Result(what, "GB/s", statistics.median(ours), "triad", statistics.median(triads))
