"""Stencils beside their floors, and beside sbench's strategies."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator

from .common import CPU_TURNS, TEN_SAMPLES, Result, median_rate, rows, sbench_rows, seconds

TYPES = ["float32", "float64"]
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


def gpu_stencils_layouts(gbench: str) -> Iterator[Result]:
    """The slowest and the fastest of the layouts with i or j contiguous, and of those with k."""
    domains = "--domain [d=900,900,900,61] [d=700,700,700,8000] [d=60,90,137,80]"
    for words in ("basic laplacian", "horizontal-diffusion tuned", "vertical-advection tuned"):
        for dtype in TYPES:
            for contiguous, layouts in (
                ("i or j", "[l=2,2,1,0] [l=1,0,2,2] [l=0,1,0,1]"),
                ("k", "[l=0,1] [l=1,0] 2"),
            ):
                command = gpu_command(f"{words} {domains} --layout {layouts}", dtype)
                found = sorted(rows([gbench, *command, *TEN_SAMPLES]), key=median_rate)
                domain = " × ".join(found[0][f"domain-{axis}"] for axis in range(3))
                yield Result(
                    f"{short(words)}, {dtype}, {contiguous} contiguous",
                    "GB/s",
                    median_rate(found[0]),
                    f"at {domain}; at best {median_rate(found[-1]):.0f}",
                )


def beside_triad(gbench: str, problems: dict[str, str]) -> Iterator[Result]:
    commands = {"triad": "stream mc-calpin native --kernels triad"} | {
        f"CPU {short(words)}, {name}": f"stencils openmp {words} {problem} --dtype float32"
        for words in ("basic laplacian", "horizontal-diffusion tuned", "vertical-advection tuned")
        for name, problem in problems.items()
    }
    rates: dict[str, list[float]] = {what: [] for what in commands}
    # Taking turns spreads a busy neighbour's noise over all of them.
    for _ in range(CPU_TURNS):
        for what, command in commands.items():
            rates[what] += map(median_rate, rows([gbench, *command.split(), *TEN_SAMPLES]))
    triad = statistics.median(rates.pop("triad"))
    for what, own in rates.items():
        yield Result(what, "GB/s", statistics.median(own), "triad", triad)


def cpu_stencils(gbench: str) -> Iterator[Result]:
    return beside_triad(gbench, {size: f"--domain {size}" for size in ("512 512 80", "509 515 79")})


def cpu_stencils_layouts(gbench: str) -> Iterator[Result]:
    layouts = ("2 1 0", "1 2 0", "2 0 1", "0 2 1", "1 0 2", "0 1 2")
    return beside_triad(
        gbench, {f"layout {layout}": f"--domain 509 515 79 --layout {layout}" for layout in layouts}
    )
