"""Making an edited copy of the kernels, and getting gbench's verdict on it."""

import csv
import io
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

KERNELS = Path(__file__).parent.parent.parent / "kernels"
RIGHT = "right"
# For `if_back_to_back`. While the system holds up a second thread, no launches are back to back.
ONE_THREAD = "--threads 1"


class Device(Enum):
    CPU = "cpu"
    GPU = "gpu"
    # The GPU's kernels, in the gbench_variant of the tests.
    EMULATOR = "emulator"


@dataclass
class Edit:
    file: str
    old: str
    new: str


@dataclass
class Planted:
    """A kind of fault, or RIGHT for a rewrite that computes what it should."""

    kind: str
    what: str
    command: str
    edits: list[Edit]
    # Must appear in a wrong row's reason, or on stderr beside an ok row.
    says: str = ""
    # The name of the row that counts, where the command also gives others.
    only: str = ""

    @property
    def status(self) -> str:
        return "ok" if self.kind == RIGHT else "wrong"


@dataclass
class Outcome:
    planted: Planted
    statuses: set[str]
    text: str

    @property
    def is_as_expected(self) -> bool:
        return self.statuses == {self.planted.status} and self.planted.says in self.text

    def describe(self, with_reason: bool) -> str:
        verdict = self.planted.status if self.is_as_expected else "AMISS"
        line = f"{verdict:7}{self.planted.kind:16}{self.planted.what}"
        if not self.is_as_expected:
            line += f"\n    gbench {self.planted.command}\n    {', '.join(sorted(self.statuses))}"
        if self.text and (with_reason or not self.is_as_expected):
            line += f"\n    {self.text}"
        return line


# Every thread of a launch calls launch_number() once, and gets 1 in the first launch.
CPU_COUNTER = """
#include "common/cpu.hpp"
static u32 launch_number() { static thread_local u32 number; return ++number; }
"""
GPU_COUNTER = """
#include "common/gpu.hpp"
__device__ u32 finished_launches, arrived_threads;
DEVICE u32 launch_number() {
  const u32 number = atomicAdd(&finished_launches, 0U) + 1;
  const u32 threads = gridDim.x * gridDim.y * gridDim.z * blockDim.x * blockDim.y * blockDim.z;
  __threadfence();
  if (atomicAdd(&arrived_threads, 1U) == threads - 1) {
    arrived_threads = 0;
    atomicAdd(&finished_launches, 1U);
  }
  return number;
}
"""


def if_back_to_back(statement: str, first: int = 2) -> str:
    """Code for the start of a CPU's entry point, which runs the statement from a batch's `first`
    launch on. A batch's launches follow each other within 2 µs."""
    return f"""
        static u64 last_end, place_in_batch;
        struct Stamp {{ ~Stamp() {{ last_end = wall_clock(); }} }} stamp;
        place_in_batch = wall_clock() - last_end < 2000 ? place_in_batch + 1 : 1;
        if (place_in_batch >= {first}) {statement}"""


def if_back_to_back_on_gpu(statement: str, first: int) -> str:
    """Code for the start of a short kernel, whose first thread runs the statement from a batch's
    `first` launch on. A batch's launches start within 8 µs of each other."""
    return f"""
        if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z == 0) {{
          static u64 last_start, place_in_batch;
          place_in_batch = wall_clock() - last_start < 8000 ? place_in_batch + 1 : 1;
          last_start = wall_clock();
          if (place_in_batch >= {first}) {statement}
        }}"""


def before(file: str, place: str, code: str) -> Edit:
    return Edit(file, place, f"{code}\n{place}")


def after(file: str, place: str, code: str) -> Edit:
    return Edit(file, place, f"{place}\n{code}")


def write_edited_kernels(folder: Path, edits: list[Edit], device: Device) -> None:
    shutil.copytree(KERNELS, folder)
    for edit in edits:
        path = folder / edit.file
        text = path.read_text()
        if text.count(edit.old) != 1:
            raise ValueError(f"{edit.file} has {text.count(edit.old)} times: {edit.old}")
        text = text.replace(edit.old, edit.new)
        if "launch_number()" in edit.new and "u32 launch_number()" not in text:
            text = (CPU_COUNTER if device is Device.CPU else GPU_COUNTER) + text
        path.write_text(text)


def run_planted(planted: Planted, gbench: str, device: Device) -> Outcome:
    options = {
        Device.CPU: "" if "--threads" in planted.command else "--threads 2",
        Device.GPU: "",
        Device.EMULATOR: "--disable-blocking-kernel",
    }[device]
    # launch-latency takes a count of samples only from --iters.
    samples = (
        "--iters 12" if planted.command.startswith("launch-latency") else "--target-samples 12"
    )
    environment = dict(os.environ)
    if device is Device.EMULATOR and " matrix " in planted.command:
        environment |= {"VARIANT_EMULATED": "cuda", "EMULATOR_ARCHITECTURE": "sm_90"}
    with tempfile.TemporaryDirectory() as folder:
        kernels = Path(folder) / "kernels"
        write_edited_kernels(kernels, planted.edits, device)
        words = f"{planted.command} {options} {samples} --throttle-threshold 0 --format csv".split()
        command = [gbench, *words, "--kernel-dir", str(kernels)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    rows = [
        row for row in csv.DictReader(io.StringIO(done.stdout)) if planted.only in ("", row["name"])
    ]
    reasons = " | ".join(row["reason"] for row in rows if row["reason"])
    return Outcome(planted, {row["status"] for row in rows}, reasons or done.stderr.strip())
