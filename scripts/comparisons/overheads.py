"""What gbench itself costs."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .common import Result, seconds


def peak_megabytes(command: list[str]) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        time.sleep(0.05)
        peak = 0.0
        # The kernel's own peak would count this interpreter, which the child starts as a copy of.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *(int(kib) / 1000 for kib in re.findall(r"VmHWM:\s+(\d+)", status))])
            time.sleep(0.01)
    return peak


def overheads(gbench: str) -> Iterator[Result]:
    times = [seconds([gbench, "--help"]) for _ in range(21)]
    yield Result("gbench --help", "ms", 1e3 * statistics.median(times))
    for points in (200, 5000):
        sweep = ["--array-size", f"[1-{points}]", "--ntimes", "2", "--no-batch", "--no-verify"]
        with tempfile.TemporaryDirectory() as folder:
            command = [gbench, "--quiet", "stream", "mc-calpin", *sweep, "-o", f"{folder}/r.csv"]
            yield Result(f"Peak memory, {4 * points} rows", "MB", peak_megabytes(command))


def suite(gbench: str) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as cache:
        taken = seconds([gbench, "suite", "quick"], {"XDG_CACHE_HOME": cache})
    yield Result("suite quick, empty kernel cache", "s", taken)
