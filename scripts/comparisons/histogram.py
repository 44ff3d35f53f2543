"""Histograms beside CUB or rocPRIM, and NumPy."""

import csv
import io
import statistics
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from .common import CPU_TURNS, TEN_SAMPLES, Result, Row, median_rate, output, rows

KINDS = ["even", "range", "multi-even", "multi-range"]
TYPES = ["uint8", "int32", "float32"]
BINS = "--bins [32,100,2000,16384,60000,2097152]"
ENTROPIES = "--entropy [1,0.201]"
# CUB takes up to a tenth of a second a call, and a few calls give its median.
BRIEFLY = "--timeout 0.05 --no-batch --quiet -s"
NUMPY_PEER = """
import time, numpy
samples = numpy.random.default_rng(1).integers(0, 400, 50_000_000, dtype=numpy.int32)
start = time.perf_counter()
numpy.histogram(samples, 100, (0, 400))
print(samples.nbytes / (time.perf_counter() - start) / 1e9)
"""

Pair = tuple[Row, Row]


def compile_vendor(gbench: str, kinds: list[str], types: list[str]) -> None:
    commands = [
        [gbench, "histogram", "cuda-hip", kind, "vendor", "--dtype", dtype, "--compile-only"]
        for kind in kinds
        for dtype in types
    ]
    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(output, commands))


def pairs(gbench: str, kind: str, options: str) -> list[Pair]:
    """native's and vendor's rows of each valid point. Rows of vendor's may be wrong or failed."""
    command = [gbench, "histogram", "cuda-hip", kind, "all", *f"{options} {BRIEFLY}".split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = [row for row in csv.DictReader(io.StringIO(done.stdout)) if row["status"] != "skipped"]
    ours = [row for row in found if row["benchmark-name"].endswith("native")]
    if not ours or 2 * len(ours) != len(found) or any(row["status"] != "ok" for row in ours):
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return list(zip(ours, found[len(ours) :], strict=True))


def point_of(row: Row) -> str:
    data = row["entropy"] if row["distribution"] == "bits" else row["distribution"]
    return f"{row['name']} {row['dtype']} {row['bins']} {data} {row.get('levels', '')}".strip()


def beside(what: str, pair: Pair) -> Result:
    return Result(what, "GB/s", median_rate(pair[0]), "vendor", median_rate(pair[1]))


def summary(what: str, found: list[Pair]) -> Iterator[Result]:
    both = [pair for pair in found if pair[1]["status"] == "ok"]
    ours, theirs = (statistics.geometric_mean(median_rate(p[n]) for p in both) for n in (0, 1))
    yield Result(f"{what}: mean of {len(both)}", "GB/s", ours, "vendor", theirs)
    closest = min(both, key=lambda pair: median_rate(pair[0]) / median_rate(pair[1]))
    yield beside(f"  closest: {point_of(closest[0])}", closest)
    for row, other in found:
        if other["status"] != "ok":
            yield Result(
                f"  {point_of(row)}", "GB/s", median_rate(row), f"vendor {other['status']}"
            )


def gpu_histogram(gbench: str) -> Iterator[Result]:
    compile_vendor(gbench, KINDS[:2], ["int32"])
    found = [pair for kind in KINDS[:2] for pair in pairs(gbench, kind, f"{BINS} {ENTROPIES}")]
    for pair in found:
        yield beside(point_of(pair[0]), pair)
    yield from summary("int32 even and range", found)
    ours, theirs = (max(int(pair[n]["scratch-bytes"]) for pair in found) / 1e6 for n in (0, 1))
    yield Result("Most scratch memory", "MB", ours, "vendor", theirs)


def gpu_histogram_types(gbench: str) -> Iterator[Result]:
    compile_vendor(gbench, KINDS, TYPES)
    everything = []
    for kind in KINDS:
        for dtype in TYPES:
            found = pairs(gbench, kind, f"--dtype {dtype} {BINS} {ENTROPIES}")
            everything += found
            yield from summary(f"{kind} {dtype}", found)
    yield next(summary("All kinds and types", everything))


def gpu_histogram_data(gbench: str) -> Iterator[Result]:
    compile_vendor(gbench, KINDS[:2], TYPES)
    problems = f"--dtype [{','.join(TYPES)}] {BINS}"
    for what, kinds, options in (
        ("log levels", ["range"], f"--levels log {ENTROPIES}"),
        ("quadratic levels", ["range"], f"--levels quadratic {ENTROPIES}"),
        ("zipf", KINDS[:2], "--distribution zipf"),
        ("sorted", KINDS[:2], "--distribution sorted"),
        ("One value", KINDS[:2], "--entropy 0"),
        ("100,000 elements", KINDS[:2], f"--elements 1e5 {ENTROPIES}"),
    ):
        found = [pair for kind in kinds for pair in pairs(gbench, kind, f"{problems} {options}")]
        yield from summary(what, found)


def gpu_histogram_worst(gbench: str) -> Iterator[Result]:
    """The slowest and the fastest point of each group, over distributions, levels and spans."""
    distributions = [
        "--entropy [1,0.811,0.544,0.337,0.201,0]",
        "--distribution [zipf,normal,sorted]",
    ]
    spans = ["", "--lower 1 --upper 2e9 --levels [jittered,log]"]
    for kind, bins in (
        ("even", "100,45000,90000,200000,300000,1000003,2097152"),
        ("even", "12000000"),
        ("range", "2000,20000,45000"),
        ("range", "100000,1000003,2097152"),
    ):
        command = f"histogram cuda-hip {kind} native --bins [{bins}] --dtype [int32,float32]"
        found = [
            row
            for distribution in distributions
            for span in (spans if kind == "range" else [""])
            for row in rows(
                [gbench, *f"{command} --elements 200000003 {distribution} {span}".split()]
                + ["--ntimes", "3", "--no-batch"]
            )
        ]
        found.sort(key=median_rate)
        for end, row in (
            ("worst", found[0]),
            ("median", found[len(found) // 2]),
            ("best", found[-1]),
        ):
            yield Result(f"{end}: {point_of(row)}", "GB/s", median_rate(row), f"of {len(found)}")


def cpu_histogram(gbench: str) -> Iterator[Result]:
    ours, reads, theirs = [], [], []
    for _ in range(CPU_TURNS):
        (row,) = rows([gbench, "histogram", "openmp", "even", "native", *TEN_SAMPLES])
        ours.append(median_rate(row))
        (read,) = rows([gbench, "stream", "mc-calpin", "native", "--kernels", "read", *TEN_SAMPLES])
        reads.append(median_rate(read))
        peer = subprocess.run(
            [sys.executable, "-c", NUMPY_PEER], capture_output=True, text=True, check=False
        )
        theirs += [float(peer.stdout)] if peer.returncode == 0 else []
    what = f"CPU even int32 100, {row['threads']} threads"
    yield Result(what, "GB/s", statistics.median(ours), "STREAM read", statistics.median(reads))
    if theirs:
        yield Result(what, "GB/s", statistics.median(ours), "numpy", statistics.median(theirs))
    else:
        print("CPU histogram: this Python has no NumPy")
