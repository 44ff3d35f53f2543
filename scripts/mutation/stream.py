"""STREAM's mutants and right rewrites."""

from .planting import (
    ONE_THREAD,
    RIGHT,
    Device,
    Edit,
    Planted,
    after,
    before,
    if_back_to_back,
    if_back_to_back_on_gpu,
)


class Source:
    """The places in one device's kernel where code is planted."""

    def __init__(self, device: Device) -> None:
        self.on_cpu = device is Device.CPU
        self.file = "stream/cpu_original.cpp" if self.on_cpu else "stream/gpu_native.cu"
        self.path = "stream mc-calpin original" if self.on_cpu else "stream cuda-hip native"

    def command(self, kernels: str, more: str = "") -> str:
        size = "" if "--array-size" in more else "--array-size 5003"
        return f"{self.path} --kernels {kernels} {size} {more}"

    def at_start(self, code: str) -> Edit:
        """The code sees `arguments`."""
        if self.on_cpu:
            return after(self.file, "const u64 size = arguments.size;", code)
        return before(self.file, "  if constexpr (DEPENDENT_LAUNCH) {", code)

    def each_element(self, code: str) -> list[Edit]:
        """Replaces the loop. The code sees a, b, c, i, size, `launch`, and the right `value`."""
        body = f"{{ const T value = apply_at<op>(a, b, c, i); {code} }}"
        if self.on_cpu:
            return [
                self.at_start("const u32 launch = launch_number();"),
                Edit(self.file, "a[i] = apply_at<op>(a, b, c, i);", body),
            ]
        loop = f"""
            const u32 launch = launch_number();
            T* a = static_cast<T*>(arguments.a);
            const T* b = static_cast<const T*>(arguments.b);
            const T* c = static_cast<const T*>(arguments.c);
            const u64 size = arguments.size;
            const u64 threads = gridDim.x * blockDim.x;
            for (u64 i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += threads)
              {body}"""
        return [Edit(self.file, "map<op>(arguments);", loop)]

    def with_sum(self, expression: str, declarations: str = "") -> list[Edit]:
        """The expression sees the right `sum`, and gives the one to store."""
        store = "*static_cast<Sum*>(arguments.sum) = "
        old, sum_name = (
            (store + "total;", "const Sum sum = total;") if self.on_cpu else (store + "sum;", "")
        )
        state = declarations.replace("static ", "static " if self.on_cpu else "__device__ ")
        return [
            after(self.file, '#include "stream/operations.hpp"', state),
            Edit(self.file, old, f"{{ {sum_name} {store} {expression}; }}"),
        ]


def planted(device: Device) -> list[Planted]:
    source = Source(device)
    command, each = source.command, source.each_element

    def skipping(period: int, phase: int) -> list[Edit]:
        return [source.at_start(f"if (launch_number() % {period} == {phase}) return;")]

    first_sum = source.with_sum(
        "has++ == 0 ? kept = sum : kept", "static int has; static Sum kept;"
    )
    tile_start = "a[i / 64 * 64] == b[i / 64 * 64] && i % 64 != 0"
    everywhere = [
        Planted("occasional", "triad skips every tenth launch", command("triad"), skipping(10, 0)),
        Planted(
            "occasional",
            "triad skips every tenth launch, cold",
            command("triad", "--cache cold"),
            skipping(10, 4),
        ),
        Planted(
            "occasional",
            "copy skips every 29th launch",
            command("copy", "--no-batch"),
            skipping(29, 0),
        ),
        Planted(
            "occasional", "nstream skips every second launch", command("nstream"), skipping(2, 0)
        ),
        Planted("occasional", "dot skips every second launch", command("dot"), skipping(2, 0)),
        Planted(
            "occasional",
            "one wrong element in the seventh launch",
            command("[add,write]", "--dtype int32 --cache warm"),
            each("a[i] = value + (launch % 7 == 0 && i == 777);"),
            "the first at a[777]",
        ),
        Planted(
            "batch",
            "nstream skips a launch that finds an earlier one's result",
            command("nstream"),
            each("if (a[i] < 20) a[i] = value;"),
            "(batch 1)",
        ),
        Planted(
            "kept result", "dot keeps its first sum", command("dot"), first_sum, "the sum is wrong"
        ),
        Planted(
            "kept result", "read keeps its first sum", command("read", "--dtype int16"), first_sum
        ),
        Planted(
            "kept result",
            "float32 dot keeps its first sum",
            command("dot", "--dtype float32 --array-size 300007"),
            first_sum,
        ),
        Planted(
            "looks done",
            "copy skips tiles whose first element is right",
            command("copy"),
            each(f"if (launch == 1 || !({tile_start})) a[i] = value;"),
        ),
        Planted(
            "looks done",
            "triad skips elements that hold a plausible value",
            command("triad"),
            each("if (!(a[i] > 7 && a[i] < 14)) a[i] = value;"),
        ),
        Planted(
            "looks done",
            "copy skips elements that are nearly right",
            command("copy", "--dtype float32"),
            each("if (!(a[i] > 0.9 * b[i] && a[i] < 1.1 * b[i])) a[i] = value;"),
        ),
        Planted(
            "looks done",
            "write skips all if the last element is right",
            command("write"),
            each("if (launch == 1 || a[size - 1] != value || i == size - 1) a[i] = value;"),
        ),
        Planted(
            "guard zone",
            "copy runs one past the end",
            command("copy", "--dtype [float64,int8]"),
            each("a[i] = value; if (i == size - 1) a[size] = b[size];"),
            "(outside the array)",
        ),
        Planted(
            "stray write",
            "an input changes in a late launch",
            command("scale"),
            each("a[i] = value; if (launch == 9 && i == 0) const_cast<T*>(b)[-1] = 3;"),
            "b[-1]",
        ),
        Planted(
            "narrow values",
            "copy drops the sign",
            command("copy"),
            each("a[i] = value < 0 ? -value : value;"),
        ),
        Planted(
            "narrow values",
            "copy takes integers for odd",
            command("copy", "--dtype int32"),
            each("a[i] = value | 1;"),
        ),
        Planted(
            "rounding",
            "a float32 sum lacks a term, and is rounded to hide it",
            command("read", "--dtype float32 --array-size 300007"),
            source.with_sum("static_cast<f32>(sum - 0.04)"),
        ),
        Planted(
            "rounding",
            "a float64 sum is rounded to float",
            command("dot"),
            source.with_sum("static_cast<f32>(sum)"),
        ),
        Planted(
            RIGHT,
            "a plain loop",
            command("[copy,scale,add,triad,nstream,write]", "--cache [warm,cold]"),
            each("a[i] = value;"),
        ),
        Planted(
            RIGHT,
            "a store only where the value differs",
            command("[copy,triad]"),
            each("if (!(a[i] == value)) a[i] = value;"),
        ),
        Planted(
            RIGHT,
            "triad rounds in another way in every second launch",
            command("triad", "--dtype float32"),
            each("a[i] = launch % 2 ? value : static_cast<T>(b[i] + 6.0 * c[i]);"),
        ),
        Planted(
            RIGHT,
            "nstream adds in another order",
            command("nstream", "--dtype float32"),
            each("a[i] = (a[i] + b[i]) + 6 * c[i];"),
        ),
        Planted(
            RIGHT,
            "a float32 sum is rounded once to float",
            command("[dot,read]", "--dtype float32 --array-size [7,5003,300007]"),
            source.with_sum("static_cast<f32>(sum)"),
        ),
    ]
    if device is Device.CPU:
        total = "*static_cast<Sum*>(arguments.sum) = total;"
        kept_tail = """
            Sum tail = 0;
            for (u64 i = size - 3; i < size; ++i) tail += apply_at<op>(a, b, c, i);
            static const Sum first_tail = tail;
            total += first_tail - tail;"""
        return everywhere + [
            Planted(
                "batch",
                "a launch does nothing back to back",
                command("[triad,write,dot]", ONE_THREAD),
                [source.at_start(if_back_to_back("return;"))],
            ),
            Planted(
                "batch",
                "only the first two launches of a batch work",
                command("[triad,write,dot]", ONE_THREAD),
                [source.at_start(if_back_to_back("return;", first=3))],
            ),
            Planted(
                "batch",
                "write leaves out its first element back to back",
                command("write", ONE_THREAD),
                [
                    source.at_start("bool skips = false;" + if_back_to_back("skips = true;")),
                    before(source.file, "a[i] = apply_at<op>(a, b, c, i);", "if (i > 0 || !skips)"),
                ],
            ),
            Planted(
                "kept result",
                "dot keeps the first sum of its last three terms",
                command("dot", "--array-size 1000003"),
                [before(source.file, total, kept_tail)],
            ),
        ]
    if device is Device.EMULATOR:
        return everywhere
    wait = 'asm volatile("griddepcontrol.wait;" ::: "memory");'
    return everywhere + [
        *(
            Planted(
                "batch",
                f"a thread does nothing from a batch's launch {first} on",
                command("[triad,write]"),
                [source.at_start(if_back_to_back_on_gpu("return;", first))],
            )
            for first in (2, 3, 8)
        ),
        Planted(
            "batch",
            "nstream --pdl does not wait for the launch before",
            command("nstream", "--pdl --array-size [65536,1048576]"),
            [Edit("common/gpu_nvidia.hpp", wait, "")],
        ),
        Planted(
            RIGHT,
            "nstream --pdl waits",
            command("nstream", "--pdl --array-size [65536,1048576]"),
            [],
        ),
        Planted(
            "occasional",
            "triad far beyond the cache skips every tenth launch",
            command("triad", "--array-size 2^26"),
            skipping(10, 0),
        ),
    ]
