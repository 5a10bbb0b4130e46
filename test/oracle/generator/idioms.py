"""Short patterns that free composition would seldom hit, in their faulty and sound forms."""

from dataclasses import replace

from .allocators import Recipe, acquire, release
from .calls import api
from .carriers import disguise
from .control import branch, choose, loop
from .inputs import new_condition, spell
from .operations import (
    INDEX,
    add_to_sum,
    any_copy,
    copy,
    host_function,
    host_read,
    host_write,
    initialise,
    kernel_operands,
    launch,
    pick_stream,
    read_back,
    start_kernel,
)
from .ordering import forget, issue, new_event, note_blocking_call, prepare, settle_all
from .resources import (
    DEVICE_SPACES,
    HOST_SPACES,
    using,
    with_buffer,
    with_other_device,
    with_stream,
)
from .scope import BYTES, CELLS, Body, Buffer, Scope, by_reference, by_value
from .unit import Code, braced

DEVICE = {"device": 1.0}


def relay(scope: Scope) -> Code:
    """Device to host to device, with or without a look at the bytes."""

    def look(inner: Scope, host: Buffer) -> Code:
        style = inner.pick(
            "look", {"read": 2, "write": 2, "host-function": 1, "kernel": 2 * bool(host.for_kernel)}
        )
        if style == "kernel":
            return launch(inner, host, "scale")
        if style == "host-function" and host.space == "pinned":
            return host_function(inner, host)
        return host_write(inner, host) if style == "write" else host_read(inner, host)

    def through(inner: Scope, to: Buffer, source: Buffer, host: Buffer) -> Code:
        code = any_copy(inner.at("down"), host, source)
        style = inner.pick("between", {"nothing": 4, "look": 4, "look-sometimes": 1})
        if style == "look":
            code += look(inner.at("look"), host)
        elif style == "look-sometimes":
            code += branch(inner.at("look"), lambda s: look(s, host), lambda _: [])
        return code + any_copy(inner.at("up"), to, host)

    def between(inner: Scope, to: Buffer, source: Buffer) -> Code:
        space = inner.pick("space", HOST_SPACES)
        return with_buffer(
            inner,
            space,
            lambda s, host: through(s, to, source, host),
            read=0.15,
            written=inner.chance("written", 0.3) or inner.unit.fault_rate > 0,
        )

    def from_source(inner: Scope, source: Buffer) -> Code:
        if inner.chance("round-trip", 0.15):
            return between(inner.at("body"), source, source)
        return using(inner, DEVICE, lambda s, to: between(s, to, source), but=[source])

    return using(scope, DEVICE, from_source)


def bounce(scope: Scope) -> Code:
    """Memory that is pinned for one copy."""
    return using(
        scope,
        DEVICE_SPACES,
        lambda inner, dev: with_buffer(
            inner, "pinned", lambda s, host: any_copy(s, dev, host), read=0.2
        ),
    )


def piecewise(scope: Scope) -> Code:
    """A buffer that is copied a few bytes at a time, or one cell that is copied again and again."""

    def pieces(inner: Scope, dev: Buffer, host: Buffer) -> Code:
        up = inner.dice.draw("up", (True, False))
        style = inner.pick(
            "pieces",
            {"cells": 4, "rows": 2, "same-cell": 1.5, "with-launch": 1.5, "written-out": 1},
        )
        code = prepare(inner, [(dev, "write"), (host, "write")], None)

        def piece(s: Scope, offset: str) -> str:
            ends = [f"{dev.text}{offset}", f"{host.text}{offset}"]
            size = "64" if style == "rows" else "sizeof(int)"
            kind = "cudaMemcpyHostToDevice" if up else "cudaMemcpyDeviceToHost"
            return api(s, "cudaMemcpy", *(ends if up else ends[::-1]), size, kind)

        def iteration(s: Scope) -> Code:
            i = s.counters[-1].name
            offset = {"rows": f" + 64 * {i}", "same-cell": ""}.get(style, f" + {i}")
            body = disguise(s, [piece(s, offset)])
            return body + (launch(s, dev, "scale", s.legacy) if style == "with-launch" else [])

        if style == "written-out":
            code += [piece(inner, f" + {cell}") for cell in range(5)]
        else:
            code += loop(inner.at("loop"), iteration, trips="20")
        issue(inner, [(dev, "write")], inner.legacy)
        return code

    return using(
        scope,
        DEVICE,
        lambda inner, dev: using(inner, HOST_SPACES, lambda s, host: pieces(s, dev, host)),
    )


def forbidden_call(scope: Scope) -> Code:
    assert scope.capturing
    name = scope.unit.name("spare")
    style = scope.pick(
        "in-capture", {"stream-wait": 2, "device-wait": 1, "allocation": 2, "legacy": 1}
    )
    if style == "allocation":
        code = [
            f"int *{name} = nullptr;",
            api(scope, "cudaMalloc", f"&{name}", "64"),
            api(scope, "cudaFree", name),
        ]
    elif style == "stream-wait":
        code = [api(scope, "cudaStreamSynchronize", scope.capturing.text)]
    else:
        code = [
            api(scope, "cudaStreamSynchronize", "0")
            if style == "legacy"
            else api(scope, "cudaDeviceSynchronize")
        ]
    if scope.chance("asks-first", 0.25):
        status = scope.unit.name("status")
        code = [
            f"cudaStreamCaptureStatus {status};",
            api(scope, "cudaStreamIsCapturing", scope.capturing.text, f"&{status}"),
            *braced(f"if ({status} == cudaStreamCaptureStatusNone)", code),
        ]
    return disguise(scope, code, 1.5)


def fork_and_join(scope: Scope, side: str, dev: Buffer) -> Code:
    assert scope.capturing
    (fork, open_fork, close_fork), (join, open_join, close_join) = new_event(scope), new_event(
        scope
    )
    main = scope.capturing
    work = launch(scope, dev, "scale")
    return [
        *open_fork,
        *open_join,
        api(scope, "cudaEventRecord", fork.text, main.text),
        api(scope, "cudaStreamWaitEvent", side, fork.text, "0"),
        api(scope, "cudaMemsetAsync", dev.text, "2", BYTES, side),
        api(scope, "cudaEventRecord", join.text, side),
        *(work if scope.fault("use-before-join", 2) else []),
        api(scope, "cudaStreamWaitEvent", main.text, join.text, "0"),
        *braced("", work),
        *close_fork,
        *close_join,
    ]


def graph(scope: Scope, more: Body) -> Code:
    """Captures a block and launches it."""

    def capture(inner: Scope, dev: Buffer) -> Code:
        stream, others = inner.streams[-1], [
            s for s in inner.own_streams()[:-1] if s.key.startswith("/")
        ]
        recorded, executable = inner.unit.name("graph"), inner.unit.name("executable")
        mode = inner.pick("capture-mode", {"Global": 3, "ThreadLocal": 1, "Relaxed": 1.5})
        code = settle_all(inner)
        within = replace(
            inner.at("captured"), capturing=stream, streams=(stream,), events=(), jumps=()
        )
        body = launch(within.at("launch"), dev) + more(within.at("more"))
        if others and within.chance("fork", 0.4):
            body += fork_and_join(within.at("fork"), others[-1].text, dev)
        if within.fault("in-capture", 3) or within.chance("call-in-capture", 0.1):
            body += forbidden_call(within)
        if within.fault("source-dies", 2):
            table = inner.unit.name("table")
            upload = api(
                inner,
                "cudaMemcpyAsync",
                dev.text,
                f"{table}.data()",
                str(4 * CELLS),
                "cudaMemcpyHostToDevice",
                stream.text,
            )
            body += braced("", [f"std::vector<int> {table}({CELLS}, 1);", upload])
        start = [api(inner, "cudaGraphLaunch", executable, stream.text)]
        if inner.chance("replayed", 0.5):
            start = loop(
                inner.declare(by_value("cudaGraphExec_t", executable)).at("replay"),
                lambda _: list(start),
            )
        return code + [
            f"cudaGraph_t {recorded} = nullptr;",
            f"cudaGraphExec_t {executable} = nullptr;",
            api(inner, "cudaStreamBeginCapture", stream.text, f"cudaStreamCaptureMode{mode}"),
            *body,
            api(inner, "cudaStreamEndCapture", stream.text, f"&{recorded}"),
            api(inner, "cudaGraphInstantiate", f"&{executable}", recorded, "0"),
            *start,
            api(inner, "cudaGraphExecDestroy", executable),
            api(inner, "cudaGraphDestroy", recorded),
        ]

    return using(
        scope,
        DEVICE,
        lambda inner, dev: with_stream(inner, lambda s: capture(s, dev), explicit=True),
    )


def given_stream(scope: Scope) -> Code:
    """A function that is given a stream, and may put some of its work on the default stream."""

    def call(inner: Scope, dev: Buffer) -> Code:
        stream, name = inner.streams[-1], inner.unit.name("lane")
        code = prepare(inner, [(dev, "write")], None)
        body = replace(
            inner.declare(by_value("cudaStream_t", name)),
            streams=(replace(stream, text=name),),
            events=(),
            jumps=(),
        )
        lane = body.streams[0]
        steps = launch(body.at("before"), dev, "scale", lane)
        style = body.pick("middle", {"passed-on": 2, "dropped": 2, "fenced": 1})
        middle = api(
            body, "cudaMemsetAsync", dev.text, "1", BYTES, *([name] if style == "passed-on" else [])
        )
        if style == "fenced":
            steps += [
                api(body, "cudaStreamSynchronize", name),
                middle,
                api(body, "cudaDeviceSynchronize"),
            ]
        else:
            steps += disguise(body, [middle])
        function, used = body.outline(
            "enqueue", steps + launch(body.at("after"), dev, "scale", lane)
        )
        forget(inner, [each for each in inner.flow.pending if each.stream == lane])
        issue(inner, [(dev, "write")], stream)
        issue(inner, [(dev, "write")] if style == "dropped" else [], inner.legacy)
        given = (stream.text if each.name == name else each.name for each in used)
        return code + [f"{function}({', '.join(given)});"]

    return using(scope, DEVICE, lambda inner, dev: with_stream(inner, lambda s: call(s, dev)))


def deep_copy(scope: Scope) -> Code:
    """A kernel reaches a buffer through a struct, which it is given or finds on the device."""

    def through_struct(inner: Scope, dev: Buffer) -> Code:
        unit, stream = inner.unit, pick_stream(inner)
        unit.declare_once(["struct View { int *data; size_t size; };"])
        view, there = unit.name("view"), unit.name("mirror")
        code = prepare(inner, [(dev, "write")], stream) + [f"View {view} = {{{dev.text}, n}};"]
        issue(inner, [(dev, "write")], stream)
        if not inner.chance("struct-on-device", 0.6):
            if unit.first_use("bump"):
                unit.function(
                    inner.dice, "__global__ void bump(View view)", [INDEX, "view.data[j] += 2;"]
                )
            return code + start_kernel(inner, "bump", stream, view)
        if unit.first_use("bumpThrough"):
            unit.function(
                inner.dice,
                "__global__ void bumpThrough(const View *view)",
                [INDEX, "view->data[j] += 2;"],
            )
        forget(inner, [each for each in inner.flow.pending if each.stream.device == inner.device])
        return code + [
            f"View *{there} = nullptr;",
            unit.check(f"cudaMalloc(&{there}, sizeof(View))"),
            api(
                inner,
                "cudaMemcpyAsync",
                there,
                f"&{view}",
                "sizeof(View)",
                "cudaMemcpyHostToDevice",
                *stream.argument,
            ),
            *start_kernel(inner, "bumpThrough", stream, there),
            api(inner, "cudaFree", there),
        ]

    return using(scope, DEVICE, through_struct)


def symbol(scope: Scope) -> Code:
    """A buffer's first cells go to a variable on the device, and come back."""

    def round_trip(inner: Scope, source: Buffer) -> Code:
        name, got = inner.unit.name("constants"), inner.unit.name("got")
        inner.unit.declare([f"__device__ int {name}[{CELLS}];"])
        right = "cudaMemcpyHostToDevice" if source.on_host else "cudaMemcpyDeviceToDevice"
        kind = "cudaMemcpyDefault" if inner.chance("default-kind", 0.4) else right
        code = prepare(inner, [(source, "read")], inner.legacy)
        note_blocking_call(inner)
        return code + [
            api(inner, "cudaMemcpyToSymbol", name, source.text, f"sizeof {name}", "0", kind),
            f"int {got} = 0;",
            api(inner, "cudaMemcpyFromSymbol", f"&{got}", name, f"sizeof {got}"),
            add_to_sum(inner, got),
        ]

    return using(scope, {"pageable": 1, "pinned": 1, "device": 1}, round_trip)


def either_space(scope: Scope) -> Code:
    """One pointer that is the device's or the host's, as a flag says."""
    found = new_condition(scope)
    if not found:
        return []
    condition = found

    def deliver(inner: Scope, dev: Buffer) -> Code:
        out = inner.unit.name("out")
        inner = replace(inner.declare(by_reference("int *", out)), jumps=())
        there, here = (
            Buffer(inner.dice.path, out, space, inner.device) for space in ("device", "pageable")
        )

        def either(if_device: Body, if_host: Body) -> Code:
            return choose(inner.at("either"), spell(inner, condition), if_device, if_host)

        code = [f"int *{out} = nullptr;"]
        code += either(
            lambda s: acquire(s, Recipe("cudaMalloc", out)),
            lambda s: acquire(s, Recipe("malloc", out)),
        )
        style = inner.pick("kind-by", {"branch": 2, "choice": 2, "query": 1})
        if style == "branch":
            code += either(lambda s: copy(s, there, dev, None), lambda s: copy(s, here, dev, None))
        else:
            test = spell(inner, condition)
            if style == "query":
                facts = inner.unit.name("facts")
                code += [
                    f"cudaPointerAttributes {facts};",
                    api(inner, "cudaPointerGetAttributes", f"&{facts}", out),
                ]
                test = f"{facts}.type == cudaMemoryTypeDevice"
            kind = f"{test} ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost"
            code += prepare(inner, [(dev, "read")], inner.legacy)
            code.append(api(inner, "cudaMemcpy", out, dev.text, BYTES, kind))
            issue(inner, [(there, "write"), (dev, "read")], inner.legacy)
        code += settle_all(inner)
        code += either(lambda s: read_back(s, there), lambda s: host_read(s, here))
        return code + either(
            lambda s: release(s, Recipe("cudaMalloc", out)),
            lambda s: release(s, Recipe("malloc", out)),
        )

    return using(scope, DEVICE, deliver)


def cache(scope: Scope, more: Body) -> Code:
    """An object that allocates on first use, grows, or borrows memory that it does not own."""
    unit = scope.unit
    unit.declare_once(
        braced(
            "struct Slab",
            [
                "int *cells = nullptr;",
                "size_t room = 0;",
                "bool owner = false;",
                "~Slab() { if (owner) cudaFree(cells); }",
                *braced(
                    "int *reserve(size_t size)",
                    [
                        *braced(
                            "if (size > room)",
                            [
                                f"if (owner) {unit.check('cudaFree(cells)')}",
                                unit.check("cudaMalloc(&cells, size * sizeof(int))"),
                                "room = size;",
                                "owner = true;",
                            ],
                        ),
                        "return cells;",
                    ],
                ),
            ],
            ";",
        )
    )
    slab = unit.name("slab")
    style = scope.pick("slab", {"kept": 3, "growing": 1, "fresh": 1, "borrowed": 2})
    outer = replace(scope, holds_cuda=True)
    if style in ("kept", "growing"):
        outer = outer.declare(by_reference("Slab", slab))

    def iteration(inner: Scope, lender: Buffer | None) -> Code:
        name, i = unit.name("dev"), inner.counters[-1].name
        inner = inner.declare(by_reference("Slab", slab))
        code = [f"Slab {slab};"] if style in ("fresh", "borrowed") else []
        buffer = Buffer(
            lender.key if lender else scope.dice.path, name, "device", inner.device, name
        )
        if lender:
            code += disguise(inner, [f"{slab}.cells = {lender.text};", f"{slab}.room = n;"])
        code.append(f"int *{name} = {slab}.reserve({f'n + {i}' if style == 'growing' else 'n'});")
        inner = inner.declare(by_value("int *", name)).with_buffer(buffer)
        code += initialise(inner.at("first"), buffer) + more(inner.at("more"))
        return code + prepare(inner.at("end"), [(buffer, "write")], None)

    if style == "borrowed":
        return using(
            outer, DEVICE, lambda s, lender: loop(s, lambda inner: iteration(inner, lender))
        )
    code = loop(outer.at("loop"), lambda inner: iteration(inner, None))
    return code if style == "fresh" else braced("", [f"Slab {slab};", *code])


def wrong_space(scope: Scope) -> Code:
    if scope.chance("kernel-on-pageable", 0.4):
        # The model knows the heap, and not the stack.
        name = scope.unit.name("host")
        host = Buffer(scope.dice.path, name, "pageable", scope.device)
        inner = scope.declare(by_value("int *", name))
        start = [f"int *{name} = (int *)calloc(n, sizeof(int));"]
        return start + launch(inner, host, "scale") + settle_all(inner) + [f"std::free({name});"]
    return using(
        scope,
        DEVICE,
        lambda s, dev: host_read(s, dev) if s.chance("reads", 0.5) else host_write(s, dev),
    )


def too_small(scope: Scope) -> Code:
    """An allocation that counts elements where bytes are due."""

    def fetch(inner: Scope, dev: Buffer) -> Code:
        name = inner.unit.name("host")
        host = Buffer(inner.dice.path, name, "pinned", inner.device)
        inner = inner.declare(by_value("int *", name))
        start = [f"int *{name} = nullptr;", api(inner, "cudaMallocHost", f"&{name}", "n")]
        return start + copy(inner, host, dev, None) + [api(inner, "cudaFreeHost", name)]

    return using(scope, DEVICE, fetch)


def enable_peers(scope: Scope) -> Code:
    other, possible = "1" if scope.device == "0" else "0", scope.unit.name("possible")
    ask = [
        f"int {possible} = 0;",
        api(scope, "cudaDeviceCanAccessPeer", f"&{possible}", scope.device, other),
    ]
    # It may be enabled already.
    enable = [f"if ({possible} && cudaDeviceEnablePeerAccess({other}, 0)) cudaGetLastError();"]
    return disguise(scope, ask + ([] if scope.chance("only-asks", 0.2) else enable), 1.5)


def between_devices(scope: Scope) -> Code:
    def there(inner: Scope, near: Buffer) -> Code:
        def exchange(s: Scope, far: Buffer) -> Code:
            return (
                any_copy(s, far, near)
                if s.dice.draw("way", (True, False))
                else any_copy(s, near, far)
            )

        return with_other_device(inner, lambda s: using(s, DEVICE, exchange))

    code = enable_peers(scope.at("peers")) if scope.chance("enabled", 0.4) else []
    return code + using(scope, DEVICE, there)


def kernel_on_any(scope: Scope) -> Code:
    operands = kernel_operands(scope)
    return launch(scope, scope.among(operands)) if operands else using(scope, DEVICE_SPACES, launch)
