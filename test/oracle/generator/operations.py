"""What touches a buffer: the host, copies, memsets, kernels and host functions."""

from .calls import api
from .carriers import disguise
from .ordering import Access, issue, note_blocking_call, prepare
from .scope import BYTES, CELLS, Buffer, Scope, Stream
from .unit import Code, braced

INDEX = "int j = blockIdx.x * blockDim.x + threadIdx.x;"

# For each kernel: its parameters, its statement, and what it does through each pointer.
KERNELS = {
    "fill": ("int *out, int value", "out[j] = value + j;", ["write"]),
    "scale": ("int *data, int value", "data[j] = (data[j] % 1009) * 3 + value;", ["write"]),
    "shift": ("int *out, const int *in, int value", "out[j] = in[j] + value;", ["write", "read"]),
    "blend": ("int *out, int *in, int value", "out[j] += in[j] % 7 + value;", ["write", "read"]),
    "tally": ("int *out, int value", "atomicAdd(&out[j], value);", ["atomic"]),
}


def pick_stream(scope: Scope) -> Stream:
    if scope.capturing:
        return scope.capturing
    streams = scope.own_streams()
    return scope.among(streams) if streams and scope.chance("on-stream", 0.85) else scope.legacy


def add_to_sum(scope: Scope, value: str) -> str:
    # Addition commutes, so the order of threads does not matter.
    statement = f"sum += ({value}) * {scope.dice.draw('salt', range(3, 40, 2))}u;"
    if not scope.concurrent:
        return statement
    if scope.unit.first_use("sumLock"):
        scope.unit.variable("std::mutex sumLock")
    return f"{{ std::lock_guard<std::mutex> held(sumLock); {statement} }}"


def host_read(scope: Scope, buffer: Buffer) -> Code:
    waits, text = prepare(scope, [(buffer, "read")], None), buffer.text
    style = scope.pick(
        "read",
        {
            "element": 5,
            "loop": 3,
            "accumulate": 1,
            "memcpy": 1,
            "library": 0.7,
            "view": 10 if buffer.image else 0,
        },
    )
    if style == "loop":
        code = [f"for (int j = 0; j < {CELLS}; ++j) " + add_to_sum(scope, f"{text}[j]")]
    elif style == "memcpy":
        cell = scope.unit.name("cell")
        code = [f"int {cell};", f"memcpy(&{cell}, {text}, sizeof(int));", add_to_sum(scope, cell)]
    else:
        code = [
            add_to_sum(
                scope,
                {
                    "element": f"{text}[0]",
                    "accumulate": f"std::accumulate({text}, {text} + {CELLS}, 0u)",
                    "library": f"vendor::digest({text}, {CELLS})",
                    "view": f"{buffer.image}.total()",
                }[style],
            )
        ]
    return waits + disguise(scope, code, 0.7)


def host_write(scope: Scope, buffer: Buffer, whole: bool = False) -> Code:
    """Changes the buffer. If `whole`, every cell that is ever read gets a value."""
    waits, text, value = prepare(scope, [(buffer, "write")], None), buffer.text, scope.number()
    styles = {
        "loop": f"for (int j = 0; j < {CELLS}; ++j) {text}[j] = j + {value};",
        "memset": f"memset({text}, {value}, {CELLS} * sizeof(int));",
        "fill": f"std::fill({text}, {text} + {CELLS}, {value});",
        "library": f"vendor::decode({text}, {CELLS}, {value});",
        "view": f"{buffer.image}.setTo({value});",
        "element": f"{text}[0] = {value};",
    }
    style = scope.pick(
        "write",
        {
            "loop": 4,
            "memset": 3,
            "fill": 1,
            "library": 0.7,
            "view": 10 if buffer.image else 0,
            "element": 0 if whole else 4,
        },
    )
    return waits + disguise(scope, [styles[style]], 0.7)


def kind_of(scope: Scope, to: Buffer, source: Buffer) -> str:
    def side(buffer: Buffer) -> str:
        return "Host" if buffer.on_host else "Device"

    right = f"{side(source)}To{side(to)}"
    if scope.fault("direction", 0.7):
        wrong = [k for k in ("HostToDevice", "DeviceToHost", "DeviceToDevice") if k != right]
        return "cudaMemcpy" + scope.dice.draw("kind", wrong)
    return "cudaMemcpy" + ("Default" if scope.chance("default-kind", 0.12) else right)


def size_of(scope: Scope) -> str:
    if scope.fault("size", 0.4):
        return scope.dice.draw("size", ("n", "(n + 1) * sizeof(int)", f"{BYTES} * sizeof(int)"))
    sizes = {"whole": BYTES, "half": "n / 2 * sizeof(int)", "small": f"{CELLS} * sizeof(int)"}
    return sizes[scope.pick("part", {"whole": 12, "half": 1, "small": 1})]


def copy(scope: Scope, to: Buffer, source: Buffer, stream: Stream | None) -> Code:
    """An async copy on the stream, or with none a blocking copy."""
    accesses: list[Access] = [(to, "write"), (source, "read")]
    on = stream or scope.legacy
    waits = prepare(scope, accesses, on)
    suffix, last = ("Async", stream.argument) if stream else ("", [])
    across = to.space == source.space == "device" and to.device != source.device
    if across and scope.chance("peer-call", 0.6):
        ends = [to.text, to.device, source.text, source.device]
        call = api(scope, "cudaMemcpyPeer" + suffix, *ends, size_of(scope), *last)
    elif scope.chance("two-dimensional", 0.06):
        pitch = "32" if scope.fault("pitch", 2) else "256"
        shape = [to.text, pitch, source.text, "256", "64", "16", kind_of(scope, to, source)]
        call = api(scope, "cudaMemcpy2D" + suffix, *shape, *last)
    else:
        given = [to.text, source.text, size_of(scope), kind_of(scope, to, source)]
        call = api(scope, "cudaMemcpy" + suffix, *given, *last)

    if stream or not (to.on_host or source.on_host):
        issue(scope, accesses, on)
    else:
        note_blocking_call(scope)
        if source.space != "pinned" and not to.on_host:
            # The call returns once the bytes are on their way.
            issue(scope, accesses[:1], on)
    return waits + disguise(scope, [call])


def any_copy(scope: Scope, to: Buffer, source: Buffer) -> Code:
    blocking = not scope.capturing and not scope.chance("async", 0.7)
    return copy(scope, to, source, None if blocking else pick_stream(scope))


def memset(scope: Scope, buffer: Buffer, size: str = BYTES) -> Code:
    stream = pick_stream(scope)
    waits = prepare(scope, [(buffer, "write")], stream)
    issue(scope, [(buffer, "write")], stream)
    function = "cudaMemset" if stream == scope.legacy else "cudaMemsetAsync"
    call = api(scope, function, buffer.text, scope.number(), size, *stream.argument)
    return waits + disguise(scope, [call], 0.5)


def start_kernel(scope: Scope, name: str, stream: Stream, *given: str) -> Code:
    shape = ", ".join([f"1, {CELLS}", *(["0", stream.text] if stream.argument else [])])
    code = [f"{name}<<<{shape}>>>({', '.join(given)});"]
    if scope.unit.on_error != "ignore" and (
        scope.unit.bias == "one-gpu" or scope.chance("last-error", 0.2)
    ):
        code.append(api(scope, "cudaGetLastError"))
    return code


def define_kernel(scope: Scope, name: str) -> str:
    unit = scope.unit
    signature, statement, _ = KERNELS[name]
    indirect = scope.disguised("kernel-body", {"direct": 1, "device-function": 1}) != "direct"
    name += "Indirectly" if indirect else ""
    if unit.first_use(name):
        if indirect:
            unit.declare([f"__device__ inline void {name}At(int j, {signature}) {{ {statement} }}"])
            names = ", ".join(each.split()[-1].lstrip("*") for each in signature.split(", "))
            statement = f"{name}At(j, {names});"
        unit.function(scope.dice, f"__global__ void {name}({signature})", [INDEX, statement])
    return name


def kernel_operands(scope: Scope) -> list[Buffer]:
    return [
        each
        for each in scope.buffers
        if each.for_kernel and (each.space != "device" or each.device == scope.device)
    ]


def launch(scope: Scope, out: Buffer, kernel: str = "", stream: Stream | None = None) -> Code:
    others = [each for each in kernel_operands(scope) if each.key != out.key]
    kernel = kernel or scope.pick(
        "kernel",
        {
            "scale": 3,
            "fill": 1,
            "tally": 0 if out.on_host else 1.5,
            "shift": 2 if others else 0,
            "blend": 1 if others else 0,
        },
    )
    uses = KERNELS[kernel][2]
    buffers = [out] + [scope.among(others) for _ in uses[1:]]
    accesses, stream = list(zip(buffers, uses)), stream or pick_stream(scope)
    waits = prepare(scope, accesses, stream)
    issue(scope, accesses, stream)
    given = [each.for_kernel or each.text for each in buffers]
    code = start_kernel(scope, define_kernel(scope, kernel), stream, *given, scope.number())
    return waits + disguise(scope, code)


def host_function(scope: Scope, buffer: Buffer) -> Code:
    """Has a stream call the host, which edits the buffer."""
    stream = pick_stream(scope)
    waits = prepare(scope, [(buffer, "write")], stream)
    issue(scope, [(buffer, "write")], stream)
    body = ["static_cast<int *>(data)[0] += 1;"]
    if scope.fault("call-in-host-function", 2):
        body.append(scope.dice.draw("call", ("cudaFree(nullptr);", "cudaStreamQuery(0);")))
    name = scope.unit.name("edit")
    scope.unit.function(scope.dice, f"void CUDART_CB {name}(void *data)", body)
    return waits + disguise(
        scope, [api(scope, "cudaLaunchHostFunc", stream.text, name, buffer.text)]
    )


def read_back(scope: Scope, buffer: Buffer) -> Code:
    """Adds the first cells of a device buffer to the checksum."""
    stream = pick_stream(scope) if scope.chance("async", 0.3) else scope.legacy
    waits, got = prepare(scope, [(buffer, "read")], stream), scope.unit.name("got")
    given = [got, buffer.text, f"sizeof {got}", "cudaMemcpyDeviceToHost"]
    if stream == scope.legacy:
        fetch = [api(scope, "cudaMemcpy", *given)]
        note_blocking_call(scope)
    else:
        fetch = [
            api(scope, "cudaMemcpyAsync", *given, stream.text),
            api(scope, "cudaStreamSynchronize", stream.text),
        ]
    code = [
        f"int {got}[{CELLS}] = {{}};",
        *fetch,
        add_to_sum(scope, f"{got}[0] + {got}[{CELLS - 1}]"),
    ]
    return waits + disguise(scope, code, 0.5)


def initialise(scope: Scope, buffer: Buffer, size: str = BYTES) -> Code:
    if buffer.on_host or (buffer.space == "managed" and scope.chance("fill-on-host", 0.5)):
        return host_write(scope, buffer, whole=True)
    if size == BYTES and scope.chance("fill-by-kernel", 0.3):
        return launch(scope, buffer, "fill")
    return memset(scope, buffer, size)


def consume(scope: Scope, buffer: Buffer) -> Code:
    return read_back(scope, buffer) if buffer.space == "device" else host_read(scope, buffer)


def on_device(scope: Scope, device: str, code: Code) -> Code:
    if device == scope.device or not code:
        return code
    return [
        api(scope, "cudaSetDevice", device),
        *braced("", code),
        api(scope, "cudaSetDevice", scope.device),
    ]
