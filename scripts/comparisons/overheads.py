"""What gbench itself costs."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .common import Result, seconds


def family_megabytes(parent: int) -> float:
    """The peaks of gbench and its workers together, or 0 if one has just ended."""
    try:
        children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
        status = "".join(Path(f"/proc/{one}/status").read_text() for one in [parent, *children])
    except OSError:
        return 0
    return sum(int(kib) / 1000 for kib in re.findall(r"VmHWM:\s+(\d+)", status))


def peak_megabytes(command: list[str]) -> float:
    # The compilers are not what is measured.
    seconds([*command, "--compile-only"])
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        time.sleep(0.05)
        peak = 0.0
        # The kernel's own peak would count this interpreter, which the child starts as a copy of.
        while process.poll() is None:
            peak = max(peak, family_megabytes(process.pid))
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
