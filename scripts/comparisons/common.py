"""Running gbench and its peers, and printing a result."""

import csv
import io
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str]
SCRIPTS = Path(__file__).parent.parent
ROUNDS = 3
CPU_TURNS = 5
TEN_SAMPLES = ["--ntimes", "10", "--no-batch"]


@dataclass
class Result:
    what: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None

    def __str__(self) -> str:
        line = f"{self.what:46}{self.ours:10.2f} {self.unit:7}"
        if self.theirs is None:
            return f"{line}  {self.peer}".rstrip()
        pair = (self.ours, self.theirs) if self.unit.endswith("/s") else (self.theirs, self.ours)
        ratio = pair[0] / pair[1] if pair[1] else math.nan
        return f"{line}  {self.peer:36}{self.theirs:10.2f}  {ratio:7.3f}"


def output(command: list[str], environment: dict[str, str] | None = None) -> str:
    variables = os.environ | (environment or {})
    # sbench runs clang-format, and an old one fails on this project's .clang-format.
    folder = tempfile.gettempdir() if command[0] == "sbench" else None
    done = subprocess.run(
        command, env=variables, cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def rows(command: list[str]) -> list[Row]:
    return list(csv.DictReader(io.StringIO(output(command))))


def seconds(command: list[str], environment: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    output(command, environment)
    return time.perf_counter() - start


def sbench_rows(arguments: list[str]) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sbench.csv"
        output(["sbench", "-o", str(path), *arguments])
        return list(csv.DictReader(io.StringIO(path.read_text())))


def median_rate(row: Row) -> float:
    """In GB/s, whatever the benchmark's own headline and unit."""
    return float(row["bytes"]) / float(row["median-time"]) / 1e9
