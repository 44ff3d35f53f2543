"""check and burn, beside gpu-burn and STREAM."""

import csv
import io
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .common import Result, median_rate, output, rows, seconds

RUNS = 20
FLEET_NODES = 10_000
BURN_SECONDS = "20"


def check_quick(gbench: str) -> Iterator[Result]:
    times = []
    findings: Counter[str] = Counter()
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as cache:
            command = ["env", f"XDG_CACHE_HOME={cache}", gbench, "check", "--format", "csv"]
            start = time.perf_counter()
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            times.append(time.perf_counter() - start)
        findings.update(
            f"{row['verdict']} {row['test']}"
            for row in csv.DictReader(io.StringIO(done.stdout))
            if row["verdict"] in ("FAIL", "WARN")
        )
        findings[f"exit code {done.returncode}"] += 1
    yield Result("check quick, empty kernel cache, median", "s", statistics.median(times))
    yield Result("The same, slowest", "s", max(times))
    for finding, count in sorted(findings.items()):
        yield Result(finding, f"of {RUNS}", count)


def check_fleet(gbench: str) -> Iterator[Result]:
    """Copies of this node's own file, so their size depends on its GPUs."""
    with tempfile.TemporaryDirectory() as folder:
        own = Path(folder) / "own.csv"
        subprocess.run([gbench, "check", "-o", own], capture_output=True, check=False)
        text = own.read_text()
        host = next(csv.DictReader(io.StringIO(text)))["host"]
        own.unlink()
        for node in range(FLEET_NODES):
            (Path(folder) / f"{node}.csv").write_text(text.replace(f",{host},", f",node{node},"))
        taken = seconds([gbench, "check", "--from", folder])
    yield Result(f"check --from, {FLEET_NODES} files of {len(text) // 1000} kB", "s", taken)


def watts_during(command: list[str]) -> float:
    """Both programs get the same meter: the median of nvidia-smi's readings in the later half."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=power.draw", "--format=csv,noheader,nounits"]
    readings = []
    program = Path(shutil.which(command[0]) or command[0]).resolve()
    # gpu-burn looks for its kernel in the working folder.
    with subprocess.Popen(
        [program, *command[1:]], cwd=program.parent, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            readings.append(float(output(query)))
            time.sleep(0.2)
    return statistics.median(readings[len(readings) // 2 :])


def gpu_burn(gbench: str) -> Iterator[Result]:
    burn = [gbench, "burn", "cuda-hip"]
    options = ["--device", "0", "--quiet", "--duration"]
    ours = watts_during([*burn, "compute", *options, BURN_SECONDS])
    if shutil.which("gpu_burn"):
        for flags in ([], ["-tc"]):
            # Without -stts, gpu_burn leaves the GPU idle for 30 s before it exits.
            theirs = watts_during(["gpu_burn", "-i", "0", "-stts", "1", *flags, BURN_SECONDS])
            yield Result("burn compute, power", "J/s", ours, " ".join(["gpu_burn", *flags]), theirs)
    else:
        yield Result("burn compute, power", "J/s", ours)
    intervals = rows([*burn, "memory", *options, "5"])
    # All bytes over the whole time, so that the pauses between launches count.
    moved = sum(float(row["bytes"]) * float(row["samples"]) for row in intervals)
    (triad,) = rows([gbench, "stream", "cuda-hip", "native", "--kernels", "triad"])
    rate = moved / float(intervals[-1]["elapsed"]) / 1e9
    yield Result("burn memory", "GB/s", rate, "STREAM's triad", median_rate(triad))
