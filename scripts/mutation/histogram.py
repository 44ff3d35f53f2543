"""The histograms' mutants and right rewrites."""

from .planting import ONE_THREAD, RIGHT, Device, Edit, Planted, after, before, if_back_to_back

BINNING = "histogram/binning.hpp"
FLOATS = "--dtype float32 --lower 0 --upper 400"
# Random samples hardly ever fall on an edge of such a wide range.
WIDE = "--dtype int64 --lower 0 --upper 1e15"


class Source:
    """The places in one device's kernels where code is planted."""

    def __init__(self, device: Device) -> None:
        self.on_cpu = device is Device.CPU
        self.file = "histogram/cpu_native.cpp" if self.on_cpu else "histogram/gpu_native.cu"
        # The emulator is too slow for a grid that fills a GPU.
        self.options = "" if self.on_cpu else "--blocks 3 --block-size 128"

    def command(self, kind: str, more: str = "") -> str:
        backend = "openmp" if self.on_cpu else "cuda-hip"
        return f"histogram {backend} {kind} native --elements 30011 {self.options} {more}"

    def skipping(self, condition: str) -> list[Edit]:
        """Leaves out the whole call. The condition sees `launch` and `counts`."""
        if self.on_cpu:
            start = "KERNEL void histogram_count(const HistogramArguments* arguments) {"
            names = (
                "const u32 launch = launch_number(); "
                "auto* counts = static_cast<Counter*>(arguments->counts);"
            )
            return [after(self.file, start, f"{names} if ({condition}) return;")]
        start = (
            "KERNEL void histogram_prepare(HistogramArguments "
            "arguments) {\n  overlap_with_neighbour_kernels();"
        )
        names = (
            "const u32 launch = launch_number(); "
            "auto* counts = static_cast<Counter*>(arguments.counts);"
        )
        return [
            after(self.file, "using Tally = TALLY;", "__device__ bool skips;"),
            # One block prepares so few counts, and its threads must all look before any zeroes.
            after(
                self.file,
                start,
                (
                    f"{names} const bool own = {condition}; "
                    "__syncthreads(); skips = own; if (own) return;"
                ),
            ),
            before(self.file, "  if (is_partitioned(arguments)) {", "if (skips) return;"),
        ]

    def keeping_table(self, condition: str) -> list[Edit]:
        """Builds each entry of the table only if the condition holds. It sees the `entry`."""
        statement = "      static_cast<Entry*>(arguments.table)[cell] = binning.make_entry("
        entry = "const Entry entry = static_cast<Entry*>(arguments.table)[cell];"
        state = "static" if self.on_cpu else "__device__"
        return [
            before(
                BINNING,
                "/// The calling thread's part of what each call",
                f"{state} bool is_built[1 << 16];",
            ),
            Edit(
                BINNING,
                statement,
                (
                    f"{entry} const bool builds = {condition}; "
                    f"is_built[cell] = true; if (builds)\n{statement}"
                ),
            ),
        ]


def planted(device: Device) -> list[Planted]:
    source = Source(device)
    command, skipping = source.command, source.skipping
    total = (
        "[&] { Counter sum = 0; for (int bin = 0; bin < 100; "
        "++bin) sum += counts[bin]; return sum; }()"
    )
    float_bound = "static_cast<int>(x <= last_));"
    integer_bound = "return offset(x) <= offset(last_);"
    bisecting = "[x](Sample level) { return level <= x; }"
    whole = "const auto whole = static_cast<u32>(static_cast<i32>(quotient));"
    everywhere = [
        Planted(
            "occasional",
            "every tenth call is skipped",
            command("even", "--cache [cold,warm]"),
            skipping("launch % 10 == 0"),
        ),
        Planted(
            "occasional",
            "every second call is skipped",
            command("range"),
            skipping("launch % 2 == 0"),
        ),
        Planted(
            "kept result", "the first counts are kept", command("even"), skipping("launch > 1")
        ),
        Planted(
            "looks done",
            "counts with the right total are kept",
            command("even"),
            skipping(f"launch > 1 && {total} == 30011"),
        ),
        Planted(
            "looks done",
            "counts that look plausible are kept",
            command("even"),
            skipping("launch > 1 && counts[0] > 0 && counts[0] < 30011"),
        ),
        Planted(
            "kept result",
            "the table is built only once",
            command("range", WIDE),
            source.keeping_table("!is_built[cell]"),
        ),
        Planted(
            "kept result",
            "a table that is still there is not built again",
            command("range", WIDE),
            source.keeping_table("!is_built[cell] || entry == 0"),
            "moved",
        ),
        Planted(
            "edges",
            "a float equal to the upper bound is counted",
            command("even", FLOATS),
            [Edit(BINNING, float_bound, "static_cast<int>(x <= 400));")],
            "upper bound",
        ),
        Planted(
            "edges",
            "an integer equal to the upper bound is counted",
            command("range", WIDE),
            [Edit(BINNING, integer_bound, "return offset(x) <= offset(last_) + 1;")],
            "upper bound",
        ),
        Planted(
            "edges",
            "the last integer of the range is not counted",
            command("even", WIDE),
            [Edit(BINNING, integer_bound, "return offset(x) < offset(last_);")],
        ),
        Planted(
            "edges",
            "a float equal to the lower bound is not counted",
            command("even", "--dtype float64 --lower 1 --upper 9"),
            [Edit(BINNING, "static_cast<int>(x >= first_)", "static_cast<int>(x > first_)")],
        ),
        Planted(
            "edges",
            "a sample equal to a level goes to the bin below",
            command("range", "--dtype [int64,float64] --lower 0 --upper 1e15"),
            [Edit(BINNING, bisecting, "[x](Sample level) { return level < x; }")],
            "first value of a bin",
        ),
        Planted(
            "edges",
            "a double on an even edge goes to the bin below",
            command("even", "--dtype float64 --lower 0 --upper 512 --bins 128"),
            [
                Edit(
                    BINNING,
                    whole,
                    (
                        "const auto whole = "
                        "static_cast<u32>(static_cast<i32>(quotient * (1 - 0x1p-50)));"
                    ),
                )
            ],
        ),
        Planted(
            "edges",
            "an integer just below an even edge goes to the bin above",
            command("multi-even", WIDE),
            [
                Edit(
                    BINNING,
                    "const Wide distance = offset(x);",
                    "const Wide distance = offset(x) + (x < last_);",
                )
            ],
        ),
        Planted(
            "narrow values",
            "minus zero is not counted",
            command("even", FLOATS),
            [
                Edit(
                    BINNING,
                    "static_cast<int>(x >= first_)",
                    "static_cast<int>(x >= first_ && !(x == 0 && 1 / x < 0))",
                )
            ],
        ),
        Planted(
            "narrow values",
            "denormals are flushed, though no flag asks for it",
            command("even", FLOATS),
            [Edit(BINNING, "static_cast<int>(x >= first_)", "static_cast<int>(x > -0x1p-126)")],
        ),
        Planted(
            RIGHT,
            "the levels are bisected with the opposite test",
            command(
                "range",
                "--dtype [int64,float32] --lower 0 --upper 1e15 --cache [cold,warm]",
            ),
            [Edit(BINNING, bisecting, "[x](Sample level) { return !(x < level); }")],
        ),
        Planted(
            RIGHT,
            "even bins come from a reciprocal in double",
            command(
                "even", "--dtype [float32,float64] --lower 0.1 --upper [0.7,49] --bins [49,1000]"
            ),
            [Edit(BINNING, whole, "const auto whole = static_cast<u32>(static_cast<i32>(near));")],
        ),
    ]
    if device is Device.CPU:
        tail = "counting.add<1>(samples + (pixel * channels));"
        entry = "KERNEL void histogram_count(const HistogramArguments* arguments) {"
        zeroing = "      __builtin_memset(private_counts("
        clearing = """
            for (Sample* x = (Sample*)arguments->samples; x < (Sample*)arguments->samples + 99; ++x)
              if (*x < 0 || *x >= 400) *x = 400;"""
        return everywhere + [
            Planted(
                "batch",
                "a call does nothing back to back",
                command("even", ONE_THREAD),
                [after(source.file, entry, if_back_to_back("return;"))],
            ),
            Planted(
                "batch",
                "only the first two calls of a batch work",
                command("even", ONE_THREAD),
                [after(source.file, entry, if_back_to_back("return;", first=3))],
            ),
            Planted(
                "occasional",
                "every 15th call does not zero its private counts",
                command("even", "--no-batch"),
                [before(source.file, zeroing, "if (launch_number() % 15 != 0)")],
            ),
            Planted(
                "stray write",
                "samples outside the range are overwritten",
                command("even", "--lower 0 --upper 400"),
                [after(source.file, entry, clearing)],
                "it changed",
            ),
            Planted(
                RIGHT,
                "the kernel is built with fast math",
                command("even", "--dtype float64 --upper 400 --compiler-flags=-ffast-math"),
                [],
            ),
            Planted(
                "edges",
                "only the last few samples count the upper bound",
                command("even", FLOATS),
                [
                    Edit(
                        source.file,
                        tail,
                        (
                            "const Sample x = samples[pixel] == 400 ? "
                            "399 : samples[pixel]; counting.add<1>(&x);"
                        ),
                    )
                ],
            ),
        ]
    flushing = "denormal samples as zero"
    if device is Device.EMULATOR:
        # The emulator's compiler has no such flag, so the kernel flushes by itself.
        return everywhere + [
            Planted(
                RIGHT,
                "denormals are flushed, as a flag asks",
                command("even", f"{FLOATS} --compiler-flags=-Duse_fast_math"),
                [Edit(BINNING, "static_cast<int>(x >= first_)", "static_cast<int>(x > -0x1p-126)")],
                flushing,
            ),
        ]
    return everywhere + [
        Planted(
            RIGHT,
            f"{kind} is built with fast math",
            command(
                kind,
                "--dtype float32 --lower [n=0,-5,-5] --upper [n=400,400,0] "
                "--compiler-flags=--use_fast_math",
            ),
            [],
            flushing,
        )
        for kind in ("even", "range", "multi-even")
    ]
