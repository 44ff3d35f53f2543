"""analyze and compare, on large files that are made from the rows of a real run."""

import csv
import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from .common import SCRIPTS, Result, Row, rows, seconds

GUIDE_FILE = SCRIPTS / ".." / ".." / "shared" / "data" / "sbench" / "example.csv"


def write(path: Path, columns: Iterable[str], lines: Iterable[Row]) -> str:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(line.values() for line in lines)
    return str(path)


def scaled(row: Row, factor: float) -> Row:
    return row | {name: repr(float(row[name]) * factor) for name in ("time", "median-time")}


def long_sweep(path: Path, kernels: list[Row], count: int) -> str:
    lines = (
        scaled(kernels[index % len(kernels)], random.gauss(1, 0.01))
        | {"row": str(index), "array-size": str(1 + index // len(kernels))}
        for index in range(count)
    )
    return write(path, kernels[0], lines)


def seconds_and_megabytes(command: list[str]) -> tuple[float, float]:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def outliers(gbench: str, folder: Path, suite: list[Row]) -> Iterator[Result]:
    planted = {f"n{host}" for host in random.sample(range(10_000), 20)}
    for host in (f"n{host}" for host in range(10_000)):
        speed = random.gauss(1.1 if host in planted else 1, 0.005)
        lines = (scaled(row, speed * random.gauss(1, 0.01)) | {"host": host} for row in suite)
        write(folder / f"{host}.csv", suite[0], lines)
    start = time.perf_counter()
    done = subprocess.run(
        [gbench, "analyze", "outliers", str(folder)], capture_output=True, text=True, check=False
    )
    yield Result(f"outliers, 10,000 files of {len(suite)} rows", "s", time.perf_counter() - start)
    named = {row["host"] for row in csv.DictReader(io.StringIO(done.stdout))}
    yield Result("  of 20 hosts that are 10% slower, found", "", len(named & planted))
    yield Result("  others named", "", len(named - planted))


def history(gbench: str, folder: Path, suite: list[Row]) -> Iterator[Result]:
    for night in range(1000):
        date = f"{datetime(2024, 1, 1) + timedelta(days=night):%FT%TZ}"
        lines = (scaled(row, random.gauss(1, 0.01)) | {"date": date} for row in suite)
        write(folder / f"{night}.csv", suite[0], lines)
    taken = seconds([gbench, "analyze", "history", str(folder), "-o", f"{folder}.html"])
    Path(f"{folder}.html").unlink()
    yield Result(f"history, 1000 files of {len(suite)} rows, with its page", "s", taken)


def analysis(gbench: str) -> Iterator[Result]:
    random.seed(1)
    if GUIDE_FILE.exists():
        pivot = ["-g", "vector-size", "-g", "block-size", "-u", "-s", "bandwidth"]
        command = [gbench, "analyze", "print", str(GUIDE_FILE), *pivot, "-f", "array-size == 2**28"]
        yield Result(
            "The guide's pivot", "ms", 1e3 * statistics.median(map(seconds, [command] * 11))
        )
    kernels = rows([gbench, "stream", "mc-calpin", "--array-size", "4096"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        query = ["-f", "array-size > 1000 and name != 'add'", "-g", "name", "-s", "bandwidth"]
        for count in (250_000, 1_000_000):
            file = long_sweep(folder / "long.csv", kernels, count)
            taken, peak = seconds_and_megabytes([gbench, "analyze", "print", file, *query])
            yield Result(
                f"Filter and group, {count} rows, {os.stat(file).st_size >> 20} MiB", "s", taken
            )
            yield Result("  peak memory", "MB", peak)
        pair = [long_sweep(folder / f"{side}.csv", kernels, 100_000) for side in ("ref", "new")]
        yield Result("compare, 100,000 rows each", "s", seconds([gbench, "compare", *pair]))
    suite = rows([gbench, "suite", "--only", "cpu"])
    for comparison in (outliers, history):
        with tempfile.TemporaryDirectory() as name:
            yield from comparison(gbench, Path(name), suite)


def plots(gbench: str) -> Iterator[Result]:
    random.seed(1)
    kernels = rows([gbench, "stream", "mc-calpin", "--array-size", "4096"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (20_000, 200_000):
            file = long_sweep(folder / "long.csv", kernels, count)
            command = [gbench, "analyze", "plot", file, "-o", str(folder / "plot.svg")]
            taken = statistics.median(map(seconds, [command] * 5))
            yield Result(f"A plot as SVG, {count} rows", "s", taken)
