"""Code that invites a fix, among the things that make the obvious fix wrong."""

from dataclasses import replace
from itertools import permutations

from .allocators import Recipe, acquire
from .calls import api
from .carriers import disguise
from .control import loop, new_test
from .inputs import is_open, new_condition, spell, use_count
from .operations import add_to_sum, copy, host_read, host_write, pick_stream, read_back
from .ordering import prepare, settle_all
from .resources import DEVICE_SPACES, using, with_buffer, with_stream
from .scope import BYTES, Body, Buffer, Scope, by_reference, by_value
from .unit import Code, braced

RELEASES = {
    "cudaMalloc": "cudaFree(cells);",
    "cudaMallocHost": "cudaFreeHost(cells);",
    "malloc": "std::free(cells);",
}


def reset_device(scope: Scope) -> Code:
    return settle_all(scope) + disguise(scope, [api(scope, "cudaDeviceReset")], 3)


def scratch_size(scope: Scope) -> tuple[str, Scope, Code, Body]:
    """A size for each iteration's buffer: its text, its scope, and code for before the loop and
    for the top of an iteration."""
    unit, name = scope.unit, scope.unit.name("size")
    condition = new_condition(scope)
    style = scope.pick(
        "scratch-size",
        {
            "same": 1000 if scope.calm else 8,
            "grows": 1,
            "divided-by-trips": 1.5 * is_open(scope, "count"),
            "guarded": 1.5 * bool(condition),
            "changed-by-callback": 0 if scope.concurrent else 1.5,
        },
    )
    if style == "same":
        return "n", scope, [], lambda _: []
    if style == "divided-by-trips":
        return f"n + 64 / {use_count(scope)}", scope, [], lambda _: []
    if style == "grows":
        inner = scope.declare(by_reference("size_t", name))
        return name, inner, [f"size_t {name} = n;"], lambda s: disguise(s, [f"{name} += 16;"], 2)
    if style == "guarded":
        assert condition
        scope.flow.spent.add(condition.input)

        def guard(inner: Scope) -> Code:
            skips = any(each.statement == "continue;" for each in inner.jumps[-1:])
            return [f"if ({name} < 0) continue;" if skips else f"if ({name} < 0) {name} = n;"]

        start = [f"long {name} = {spell(scope, condition)} ? long(n) : -1;"]
        return name, scope.declare(by_reference("long", name)), start, guard
    unit.variable(f"size_t {name}")
    unit.function(scope.dice, f"void grow{name.title()}()", [f"{name} += 16;"])
    start = [f"{name} = n;", f"vendor::setHandler(grow{name.title()});"]
    return name, scope, start, lambda _: ["vendor::pollEvents();"]


def keep_or_return(scope: Scope, buffer: Buffer, kept: str) -> Code:
    """Leaves the loop with the buffer still in use."""
    breaks = [each for each in scope.jumps if each.statement == "break;"]
    test = new_test(scope.at("test"), ends_loop=True)
    if not test or not breaks or not scope.cleanups[-1]:
        return []
    text, subject, inner, _ = test
    scope.flow.spent.add(subject)
    before = list(scope.flow.pending)
    code = settle_all(inner)
    scope.flow.pending = before
    return braced(f"if ({text})", [*code, f"{kept} = {buffer.text};", "break;"])


def scratch_loop(scope: Scope, more: Body) -> Code:
    """A loop that allocates and releases in each iteration."""
    unit = scope.unit
    count, outer, start, top = scratch_size(scope.at("size"))
    outer = replace(outer, dice=scope.dice)
    space = scope.pick("space", {"device": 6, "managed": 1, "pinned": 1.5})
    allocator = {"device": "cudaMalloc", "managed": "cudaMallocManaged"}.get(space, "")
    hazard = scope.pick(
        "scratch-hazard",
        {
            "none": 1000 if scope.calm else 6,
            "kept": 1.5 * (space != "pinned"),
            "name-taken": 1,
            "reset": 0 if scope.holds_cuda or scope.device != "0" else 6,
            "device-changes": 4 * (unit.two_gpus and scope.device == "0"),
            "pragma-from-macro": 0 if scope.concurrent or count != "n" else 0.7,
        },
    )
    kept = unit.name("kept")
    end: Code = []
    if hazard == "kept":
        start.append(f"int *{kept} = nullptr;")
        outer = outer.declare(by_reference("int *", kept))
    if hazard in ("device-changes", "pragma-from-macro"):
        start += settle_all(outer)
        outer = outer.isolated()

    def use(inner: Scope, buffer: Buffer) -> Code:
        if hazard == "name-taken" and buffer.text.isidentifier() and not unit.split:
            if any(each.name == buffer.text for each in inner.variables) and count == "n":
                start.append(f"int {buffer.text} = 3;")
                end.append(add_to_sum(scope, buffer.text))
        code = more(inner.at("more"))
        return code + (keep_or_return(inner.at("keep"), buffer, kept) if hazard == "kept" else [])

    def iteration(inner: Scope) -> Code:
        code = top(inner)
        if hazard == "device-changes":
            inner = replace(inner, device=f"{inner.counters[-1].name} % 2", jumps=())
            code += disguise(
                replace(inner, device="0"), [api(inner, "cudaSetDevice", inner.device)], 3
            )
        code += with_buffer(inner.at("scratch"), space, use, count=count, allocator=allocator)
        if hazard in ("device-changes", "pragma-from-macro"):
            code += settle_all(inner)
        if inner.chance("after-release", 0.3):
            code += more(inner.at("after"))
            code += settle_all(inner) if hazard in ("device-changes", "pragma-from-macro") else []
        return code + (reset_device(inner) if hazard == "reset" else [])

    if hazard == "pragma-from-macro":
        unit.declare_once(['#define PARALLEL_FOR _Pragma("omp parallel for")'])
        i = unit.name("i")
        body = iteration(replace(outer.at("loop"), concurrent=True))
        if scope.device != "0":
            body.insert(0, api(scope, "cudaSetDevice", scope.device))
        return start + ["PARALLEL_FOR", *braced(f"for (int {i} = 0; {i} < 4; ++{i})", body)] + end
    code = loop(outer.at("loop"), iteration, trips="count" if "/ count" in count else "")
    if hazard == "device-changes":
        end.append(api(scope, "cudaSetDevice", scope.device))
    if hazard == "kept" and any(f"{kept} = " in line for line in unit.all_lines(code)):
        last = Buffer(scope.dice.path, kept, "device", scope.device)
        inner = outer.declare(by_value("int *", kept))
        before = list(scope.flow.pending)
        end += braced(f"if ({kept})", read_back(inner, last) + [api(scope, "cudaFree", kept)])
        scope.flow.merge(before)
    return start + code + end


def feed_loop(scope: Scope, more: Body) -> Code:
    """A loop of async copies to or from one pageable buffer."""

    def iteration(inner: Scope, host: Buffer, dev: Buffer) -> Code:
        if inner.dice.draw("up", (True, True, False)):
            code = host_write(inner.at("refill"), host) if inner.chance("refill", 0.8) else []
            code += copy(inner.at("copy"), dev, host, pick_stream(inner))
            return code + more(inner.at("more"))
        code = more(inner.at("more")) + copy(inner.at("copy"), host, dev, pick_stream(inner))
        return code + host_read(inner.at("collect"), host)

    def feed(outer: Scope, host: Buffer) -> Code:
        return using(
            outer, DEVICE_SPACES, lambda s, dev: loop(s, lambda inner: iteration(inner, host, dev))
        )

    if scope.calm or scope.chance("own-buffer", 0.6):
        return with_buffer(
            scope, "pageable", feed, allocator=scope.dice.draw("by", ("malloc", "new"))
        )
    return using(scope, {"pageable": 1}, feed)


def awaited_copy(scope: Scope) -> Code:
    """One async copy that is waited for at once, perhaps while another stream is held up."""

    def upload(inner: Scope, host: Buffer, dev: Buffer) -> Code:
        unit, stream = inner.unit, inner.streams[-1].text
        code = prepare(inner, [(host, "read"), (dev, "write")], None)
        pair = [
            api(
                inner,
                "cudaMemcpyAsync",
                dev.text,
                host.text,
                BYTES,
                "cudaMemcpyHostToDevice",
                stream,
            ),
            api(inner, "cudaStreamSynchronize", stream),
        ]
        if inner.concurrent or not inner.chance("gated-stream", 0.3):
            return code + pair
        worker, go = unit.name("worker"), unit.name("go")
        if unit.first_use("gate"):
            unit.function(
                inner.dice,
                "void CUDART_CB gate(void *flag)",
                ["while (!*(volatile bool *)flag) {}"],
            )
        return (
            code
            + settle_all(inner)
            + [
                f"cudaStream_t {worker};",
                api(inner, "cudaStreamCreate", f"&{worker}"),
                f"volatile bool {go} = false;",
                api(inner, "cudaLaunchHostFunc", worker, "gate", f"(void *)&{go}"),
                *pair,
                f"{go} = true;",
                api(inner, "cudaStreamSynchronize", worker),
                api(inner, "cudaStreamDestroy", worker),
            ]
        )

    return using(
        scope,
        {"pageable": 1},
        lambda outer, host: using(
            outer,
            {"device": 1},
            lambda s, dev: with_stream(s, lambda inner: upload(inner, host, dev), explicit=True),
        ),
    )


def misused_helper(scope: Scope) -> Code:
    """A function that one caller gives the wrong kind of memory. Another, well hidden, may use it
    rightly, and then the function must stay as it is."""
    unit = scope.unit
    helper = unit.name("dispose")
    right, wrong = scope.dice.draw("families", list(permutations(RELEASES, 2)))
    unit.function(scope.dice, f"void {helper}(int *cells)", [RELEASES[right]])

    def call(inner: Scope, allocator: str, hidden: float) -> Code:
        name = unit.name("block")
        inner = inner.declare(by_value("int *", name))
        start = [
            f"int *{name} = nullptr;",
            *acquire(inner.declare(by_reference("int *", name)), Recipe(allocator, name)),
        ]
        return start + disguise(inner, [f"{helper}({name});"], hidden)

    def on_error(inner: Scope) -> Code:
        name = unit.name("huge")
        attempt = f"cudaMalloc(&{name}, size_t(1) << 60)"
        recovery = ["cudaGetLastError();", *call(inner, right, 1)]
        return [
            f"int *{name} = nullptr;",
            *braced(f"if ({attempt} == cudaErrorMemoryAllocation)", recovery),
        ]

    style = scope.pick("other-caller", {"none": 3, "hidden": 3, "on-error": 1})
    code = call(scope.at("wrong"), wrong, 1)
    if style == "hidden":
        return code + call(scope.at("right"), right, 100)
    return code + (on_error(scope.at("right")) if style == "on-error" else [])


def cpu_fallback(scope: Scope) -> Code:
    """Ends `main` with what the host can do alone, if there is no GPU."""
    scope.unit.has_fallback = True
    code: Code = []
    for buffer in scope.buffers:
        code += host_read(scope.at("fallback"), buffer)
    for cleanup in reversed(scope.cleanups):
        code += cleanup
    test = "cudaGetDeviceCount(&gpus) != cudaSuccess"
    return [
        "int gpus = 0;",
        *braced(f"if ({test})", [*code, 'printf("%u on the CPU\\n", sum);', "return 0;"]),
    ]
