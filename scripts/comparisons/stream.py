"""STREAM beside sbench, the vendor's library and likwid-bench."""

import re
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .common import ROUNDS, Result, Row, output, rows, sbench_rows, seconds

SWEEP = ["stream", "cuda-hip", "native", "--array-size", "[1024-268435456:*2]"]


def best_rate(found: list[Row], name: str) -> float:
    return max(float(row["bandwidth"]) for row in found if row["name"] == name) / 1e3


def gpu_stream(gbench: str) -> Iterator[Result]:
    problem = ["--array-size", str(2**28)]
    ours = rows([gbench, "stream", "cuda-hip", "native", *problem])
    peers = {"vendor library": rows([gbench, "stream", "cuda-hip", "vendor", *problem])}
    if shutil.which("sbench"):
        tuned = ["--compiler", "nvcc", "--vector-size", "2", "--block-size", "1024"]
        peers["sbench, tuned"] = sbench_rows(["stream", "cuda-hip", "native", *problem, *tuned])
    for name in ("triad", "copy"):
        for peer, theirs in peers.items():
            what = f"GPU {name}, float64, 2^28, best"
            yield Result(what, "GB/s", best_rate(ours, name), peer, best_rate(theirs, name))


def gpu_sweep(gbench: str) -> Iterator[Result]:
    times = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            times.append(seconds([gbench, *SWEEP], {"XDG_CACHE_HOME": cache}))
    yield Result("GPU sweep of 19 sizes, empty cache", "s", statistics.median(times))


def gpu_sweep_peer(gbench: str) -> Iterator[Result]:
    ours = next(gpu_sweep(gbench))
    theirs = seconds(["sbench", *SWEEP, "--compiler", "nvcc"])
    yield Result(ours.what, ours.unit, ours.ours, "sbench", theirs)


def gpu_hip_on_nvidia(gbench: str) -> Iterator[Result]:
    through_hip = Path(gbench).parent / "tests" / "gbench_hip_on_nvidia"
    if not through_hip.exists():
        print(f"HIP on NVIDIA: scripts/test has not built {through_hip}")
        return
    stream = ["stream", "cuda-hip", "native", "--array-size", "2^28"]
    hip, cuda = rows([str(through_hip), *stream]), rows([gbench, *stream])
    for name in ("triad", "copy"):
        what = f"GPU {name} through HIP"
        yield Result(what, "GB/s", best_rate(hip, name), "CUDA back end", best_rate(cuda, name))


def cpu_stream(gbench: str) -> Iterator[Result]:
    if not shutil.which("likwid-bench"):
        print("CPU STREAM: likwid-bench is not on PATH")
        return
    for name, arrays, test in (("triad", 3, "stream_mem"), ("copy", 2, "copy_mem")):
        ours, theirs = [], []
        # Taking turns spreads a busy neighbour's noise over both.
        for _ in range(ROUNDS):
            (row,) = rows([gbench, "stream", "mc-calpin", "native", "--kernels", name])
            ours.append(float(row["bytes"]) / float(row["avg-time"]) / 1e9)
            variant = f"{test}_{row['architecture'].removeprefix('x86-')}"
            work = f"N:{arrays * 8 * int(row['array-size']) // 1000}kB:{row['threads']}"
            report = output(["likwid-bench", "-t", variant, "-w", work])
            theirs.append(float(re.findall(r"MByte/s:\s+([\d.]+)", report)[0]) / 1e3)
        what = f"CPU {name}, {row['threads']} threads, mean"
        peer = f"likwid-bench {variant}"
        yield Result(what, "GB/s", statistics.median(ours), peer, statistics.median(theirs))
