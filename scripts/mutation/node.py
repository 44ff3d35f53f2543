"""The mutants and right rewrites of transfer, memory and compute."""

from .planting import RIGHT, Device, Edit, Planted, after, before


def transfer(device: Device) -> list[Planted]:
    if device is Device.CPU:
        return []
    file = "transfer/gpu.cu"
    start = "  constexpr u64 tile ="
    store = "store_hint::plain::store(to + word, held[n]);"
    tail = "byte < arguments.bytes)"
    command = "transfer cuda-hip kernel --size 70003 --direction [h2d,d2h,both,d2d]"
    one_way = command.replace("both,", "")
    faults = {
        "every tenth launch is skipped": before(
            file, start, "if (launch_number() % 10 == 0) return;"
        ),
        "one word of every ninth launch is wrong": Edit(
            file, store, f"held[n] = word == 4000 && number % 9 == 0 ? held[0] : held[n]; {store}"
        ),
        "the last byte is left out": Edit(file, tail, "byte + 1 < arguments.bytes)"),
        "one byte too many is copied": Edit(file, tail, "byte <= arguments.bytes)"),
        "two tiles change places": Edit(
            file, store, store.replace("+ word", "+ (word < 2048 ? word ^ 1024 : word)")
        ),
        "the source is overwritten": after(
            file, store, "if (word == 7) store_hint::plain::store((Word16*)from, held[n]);"
        ),
        "a tile whose first byte is right is skipped": before(
            file,
            "    Word16 held[",
            "if (arguments.to[first * 16] == arguments.from[first * 16]) continue;",
        ),
    }
    number = before(file, start, "const u32 number = launch_number();")
    planted = [
        Planted("copy", what, one_way if "launch" in what else command, [edit])
        for what, edit in faults.items()
    ]
    planted[1].edits.append(number)
    streaming = Edit(file, store, store.replace("plain", "streaming"))
    return [*planted, Planted(RIGHT, "the copy streams its stores", command, [streaming])]


def latency(device: Device) -> list[Planted]:
    on_cpu = device is Device.CPU
    file = "memory/cpu_latency.cpp" if on_cpu else "memory/gpu_latency.cu"
    loads = "arguments->loads" if on_cpu else "arguments.loads"
    start = "  u64 checksum = arguments->walk" if on_cpu else "  u64 bits = 0;"
    # A sample of the first size is a whole number of laps, and ends where it began.
    command = f"memory {'openmp' if on_cpu else 'cuda-hip'} latency --size [8KiB,3000000]"
    step = "    checksum += reinterpret_cast<u64>(place);" if on_cpu else "    checksum += place;"
    return [
        Planted("walk", "half of the loads are made", command, [Edit(file, loads, f"{loads} / 2")]),
        Planted("walk", "one load is left out", command, [Edit(file, loads, f"{loads} - 1")]),
        Planted(
            "walk",
            "every tenth launch is skipped",
            command,
            [before(file, start, "if (launch_number() % 10 == 0) return;")],
        ),
        Planted(
            "walk",
            "the walk shortens the cycle",
            command,
            [after(file, step, "if (left == 9) *(u64*)place = **(u64**)place;")],
        ),
        Planted(
            RIGHT,
            "the walk counts upwards",
            command,
            [Edit(file, f"left = {loads}; left > 0; --left", f"n = 0; n < {loads}; ++n")],
        ),
    ]


def bandwidth(device: Device) -> list[Planted]:
    on_cpu = device is Device.CPU
    file = "memory/cpu_bandwidth.cpp" if on_cpu else "memory/gpu_bandwidth.cu"
    # On a GPU the second size is beyond the last cache.
    sizes = {Device.CPU: "[16KiB,300000]", Device.GPU: "[64KiB,300MB]"}.get(
        device, "[4KiB,1100000]"
    )
    path = f"memory {'openmp' if on_cpu else 'cuda-hip'} bandwidth --size {sizes} --passes 4"
    read, write, copy = (f"{path} --access {access}" for access in ("read", "write", "copy"))
    if on_cpu:
        load = "sums[n % sum_count] += granule[n];"
        store = "granule[n] = values + (static_cast<u32>(n) * slope);"
        move = "to[n] = from[n] + 1;"
        start = "  const auto part = static_cast<u64>(omp_get_thread_num());"
        skip = [before(file, start, "if (launch_number() % 10 == 0) return {0, 0};")]
        every_pass = [
            (read, Edit(file, load, f"if (left != 2) {load}")),
            (write, Edit(file, store, f"if (left == 1) {store}")),
            (copy, Edit(file, move, f"if (pass != 1) {move}")),
        ]
        wrong_places = [
            (read, Edit(file, load, load.replace("granule[n]", "begin[n]"))),
            (write, Edit(file, store, store.replace("granule[n]", "granule[n + 1]"))),
            (copy, Edit(file, move, move.replace("from[n]", "from[n ^ 1]"))),
        ]
        damage = after(file, load, "((u32*)arguments.arrays[0])[-1] = 0;")
        rewrite = Edit(file, "sum_count = 8;", "sum_count = 2;")
    else:
        visit = "    visit(pass, tile);"
        skipping = "if (launch_number() % 10 == 0) return;"
        skip = [
            after(file, f"memory_{access}(BandwidthArguments arguments) {{", skipping)
            for access in ("read", "write", "copy")
        ]
        every_pass = [
            (
                read,
                Edit(file, "} * arguments.passes;", "} * (arguments.passes - (blockIdx.x == 0));"),
            ),
            (
                write,
                after(
                    file,
                    "const u32 word = first + (4 * n * block_size * written_slope);",
                    "if (pass != 3) return;",
                ),
            ),
            (copy, Edit(file, visit, f"if (pass != 1) {visit}")),
        ]
        wrong_places = [
            (read, Edit(file, "(first + places[n])", "(first + places[n] / 16 * 16)")),
            (write, Edit(file, "to = vectors + tile +", "to = vectors + 1 + tile +")),
            (copy, Edit(file, "{{words[0] + 1, words[1] + 1,", "{{words[1] + 1, words[0] + 1,")),
        ]
        damage = before(file, "  u32 sum = 0;", "((u32*)arguments.arrays[0])[-1] = 0;")
        rewrite = Edit(file, "unroll = 4;", "unroll = 2;")
    every_access = f"{path} --access [read,write,copy]"
    # A compiler could do this. The emulator is too slow for it to show in the time.
    passes, total = (
        ("left = arguments.passes; left > 0; --left)", "+= total[lane]")
        if on_cpu
        else ("} * arguments.passes;", "add_to_checksum(arguments, sum")
    )
    once = Planted(
        "passes",
        "read makes one pass and multiplies",
        f"memory {'openmp' if on_cpu else 'cuda-hip'} bandwidth --size 16KiB",
        [
            Edit(file, passes, passes.replace("arguments.passes", "1")),
            Edit(file, total, f"{total} * arguments.passes"),
        ],
        "cannot have done all",
    )
    return [
        *([] if device is Device.EMULATOR else [once]),
        Planted("passes", "every tenth launch is skipped", every_access, skip),
        *(
            Planted("passes", f"{command.split()[-1]} {what}", command, [edit])
            for what, edits in (("skips passes", every_pass), ("mixes places up", wrong_places))
            for command, edit in edits
        ),
        Planted("passes", "read writes before its array", read, [damage], "outside"),
        Planted(RIGHT, "the passes are unrolled less", every_access, [rewrite]),
    ]


def memory(device: Device) -> list[Planted]:
    return latency(device) + bandwidth(device)


def vector(device: Device) -> list[Planted]:
    on_cpu = device is Device.CPU
    file = "compute/cpu_vector.cpp" if on_cpu else "compute/gpu_vector.cu"
    command = (
        "compute openmp vector --steps 4096 --dtype [float64,float32,int32]"
        if on_cpu
        else "compute cuda-hip vector --steps 128"
    )
    step = "step(chains[turn % CHAINS], c);"
    statement = f"chains[turn % CHAINS] = {step}" if on_cpu else step
    start = "  const u32 first_lane ="
    one_step = Edit(file, statement, f"if (left != 64 || turn != 3) {statement}")
    return [
        Planted("chains", "one step of one chain is left out", command, [one_step]),
        Planted("chains", "the same on zeros", f"{command} --data zeros", [one_step], "random"),
        Planted(
            "chains",
            "half of the steps are made",
            command,
            [Edit(file, "left = arguments.steps;", "left = arguments.steps / 2;")],
        ),
        Planted(
            "chains",
            "every tenth launch is skipped",
            f"{command} --data [random,zeros]",
            [before(file, start, "if (launch_number() % 10 == 0) return;")],
        ),
        Planted(
            "chains",
            "all threads do the first one's work",
            command,
            [
                Edit(
                    file,
                    "(first_lane + lane) % chain" if on_cpu else "first_lane % chain",
                    "lane % chain" if on_cpu else "0 % chain",
                )
            ],
        ),
        Planted(
            RIGHT,
            "the chains take turns in another order",
            command,
            [
                Edit(
                    file,
                    statement,
                    statement.replace("turn % CHAINS", "CHAINS - 1 - turn % CHAINS"),
                )
            ],
        ),
    ]


def matrix(device: Device) -> list[Planted]:
    if device is Device.CPU:
        return []
    planted = []
    for instruction, kind, call in (
        ("wgmma", "float8", "start_product(sums, a + offset, b + offset, step);"),
        (
            "mma",
            "bfloat16",
            "multiply_tile(&sums[4 * tile], a[step % slices], b[step % slices][tile]);",
        ),
    ):
        file = f"compute/gpu_{instruction}.cu"
        command = f"compute cuda-hip matrix --instruction {instruction} --dtype {kind} --steps 64"
        start = "  stamp_clocks(arguments.clocks->start);"
        faults = {
            "one step of each round is left out": Edit(file, call, f"if (step != 31) {call}"),
            "one step of one round is left out": Edit(
                file, call, f"if (step != 31 || left != 2) {call}"
            ),
            "one group leaves out a round": Edit(
                file,
                "left = arguments.rounds;",
                "left = arguments.rounds - (blockIdx.x == 0 && threadIdx.x / 128 == 1);",
            ),
            "the third launch is skipped": before(file, start, "if (launch_number() == 3) return;"),
        }
        planted += [Planted(instruction, what, command, [edit]) for what, edit in faults.items()]
    return planted


def compute(device: Device) -> list[Planted]:
    return vector(device) + matrix(device)
