"""Pipelines: work that is dealt over lanes, each with its buffers, its stream and its event."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .allocators import Recipe, acquire, release
from .calls import api
from .carriers import disguise
from .control import loop
from .operations import any_copy, copy, host_read, host_write, launch
from .ordering import forget, record, settle, settle_all
from .scope import (
    BYTES,
    Body,
    Buffer,
    Event,
    Pending,
    Scope,
    Stream,
    Variable,
    by_reference,
    by_value,
    declarator,
)
from .unit import Code, braced

PARTS = {"dev": "int *", "host": "int *", "stream": "cudaStream_t", "done": "cudaEvent_t"}


@dataclass(frozen=True)
class Lane:
    dev: Buffer
    host: Buffer
    stream: Stream
    done: Event


@dataclass
class Ring:
    scope: Scope
    depth: int
    # Spells one part of one lane.
    part: Callable[[str, str], str]
    declaration: Code
    sliced: bool
    pinned: bool
    blocking: bool
    per_device: bool
    # The stream that all lanes share, if they do.
    shared: Stream | None

    def lane(self, k: str) -> Lane:
        key, device = f"{self.scope.dice.path} {k}", k if self.per_device else self.scope.device
        dev, host, stream, done = (self.part(part, k) for part in PARTS)
        sync = "blocking" if self.blocking else "non-blocking"
        return Lane(
            Buffer(f"{key} dev", dev, "device", device, dev),
            Buffer(f"{key} host", host, "pinned" if self.pinned else "pageable", device),
            self.shared or Stream(key, stream, device, sync),
            Event(key, done, device),
        )

    def for_lanes(self, scope: Scope, body: Callable[[Scope, Lane], Code], skip: int = 0) -> Code:
        k = scope.unit.name("k")
        lane = self.lane(k)
        inner = replace(scope.declare(by_value("int", k)), device=lane.dev.device)
        code = body(inner, lane)
        if self.per_device:
            code = [api(scope, "cudaSetDevice", k), *code]
        back = [api(scope, "cudaSetDevice", scope.device)] if self.per_device else []
        return braced(f"for (int {k} = {skip}; {k} < {self.depth}; ++{k})", code) + back

    def recipes(self, k: str) -> list[Recipe]:
        host = "cudaMallocHost" if self.pinned else "malloc"
        if self.sliced:
            count = f"{self.depth} * n"
            return [
                Recipe("cudaMalloc", self.part("dev", ""), count),
                Recipe(host, self.part("host", ""), count),
            ]
        return [Recipe("cudaMalloc", self.part("dev", k)), Recipe(host, self.part("host", k))]

    def open(self) -> Code:
        def open_lane(scope: Scope, lane: Lane) -> Code:
            k = scope.variables[-1].name
            code = (
                [] if self.sliced else [line for r in self.recipes(k) for line in acquire(scope, r)]
            )
            if not self.shared:
                flags = "cudaStreamDefault" if self.blocking else "cudaStreamNonBlocking"
                code.append(api(scope, "cudaStreamCreateWithFlags", f"&{lane.stream.text}", flags))
            return code + [
                api(scope, "cudaEventCreate", f"&{lane.done.text}"),
                f"memset({lane.host.text}, {k}, {BYTES});",
                api(scope, "cudaMemset", lane.dev.text, "1", BYTES),
                *([api(scope, "cudaDeviceSynchronize")] if self.per_device else []),
            ]

        scope = self.scope.at("open")
        code = [line for r in self.recipes("") for line in acquire(scope, r)] if self.sliced else []
        code += self.for_lanes(scope, open_lane) + [api(scope, "cudaDeviceSynchronize")]
        return self.declaration + disguise(scope, code, 0.5)

    def close(self) -> Code:
        def close_lane(scope: Scope, lane: Lane) -> Code:
            k = scope.variables[-1].name
            code = (
                [] if self.sliced else [line for r in self.recipes(k) for line in release(scope, r)]
            )
            if not self.shared:
                code.append(api(scope, "cudaStreamDestroy", lane.stream.text))
            return code + [api(scope, "cudaEventDestroy", lane.done.text)]

        scope = self.scope.at("close")
        code = self.for_lanes(scope, close_lane)
        code += (
            [line for r in self.recipes("") for line in release(scope, r)] if self.sliced else []
        )
        return disguise(scope, code, 0.5)


def new_ring(scope: Scope, per_device: bool, shared: Stream | None) -> Ring:
    unit = scope.unit
    depth = 2 if per_device else scope.dice.draw("depth", (2, 3))
    layout = scope.pick(
        "lanes", {"arrays": 4, "slices": 0 if per_device else 3, "structs": 2, "vectors": 1}
    )
    names = {part: unit.name(part + "s") for part in PARTS}
    sliced = [part for part in ("dev", "host") if layout == "slices"]
    declaration, variables = [], []
    if layout == "structs":
        fields = " ".join(f"{declarator(kind, part)};" for part, kind in PARTS.items())
        unit.declare_once([f"struct Lane {{ {fields} }};"])
        lanes = unit.name("lanes")
        declaration.append(f"Lane {lanes}[{depth}] = {{}};")
        variables.append(by_value("Lane *", lanes))
    for part, kind in PARTS.items():
        name = names[part]
        if layout == "structs" or (part == "stream" and shared):
            continue
        if part in sliced:
            declaration.append(f"int *{name} = nullptr;")
            variables.append(by_reference(kind, name))
        elif layout == "vectors":
            declaration.append(f"std::vector<{kind}> {name}({depth});")
            variables.append(by_reference(f"std::vector<{kind}>", name))
        else:
            declaration.append(f"{declarator(kind, name)}[{depth}] = {{}};")
            variables.append(Variable(name, declarator(kind, f"(&{name})[{depth}]")))

    def spell(part: str, k: str) -> str:
        if layout == "structs":
            return f"{lanes}[{k}].{part}"
        if part in sliced:
            return f"({names[part]} + {k} * n)" if k else names[part]
        return f"{names[part]}[{k}]"

    inner = replace(scope.declare(*variables), holds_cuda=True, jumps=())
    pinned, blocking = not scope.chance("pageable-lanes", 0.15), not scope.chance(
        "non-blocking-lanes", 0.5
    )
    return Ring(
        inner, depth, spell, declaration, bool(sliced), pinned, blocking, per_device, shared
    )


def enter(scope: Scope, ring: Ring, lane: Lane, alone: bool) -> Scope:
    streams = scope.streams if ring.shared else () if alone else scope.streams[:1]
    outer = scope.isolated() if alone else replace(scope, jumps=())
    return replace(
        outer,
        buffers=(*outer.buffers, lane.host, lane.dev),
        events=(lane.done,),
        streams=(*(each for each in streams if each != lane.stream), lane.stream),
        device=lane.dev.device,
    )


def work_on(scope: Scope, lane: Lane, more: Body) -> Code:
    """The usual steps of a pipeline, each of which may be missing."""

    def stream_for(inner: Scope) -> Stream | None:
        if inner.chance("blocking-copy", 0.1):
            return None
        return inner.among(inner.own_streams())

    steps: dict[str, Body] = {
        "collect": lambda s: host_read(s, lane.host),
        "refill": lambda s: host_write(s, lane.host),
        "upload": lambda s: copy(s, lane.dev, lane.host, stream_for(s)),
        "compute": lambda s: launch(s, lane.dev, stream=s.among(s.own_streams())),
        "more": more,
        "download": lambda s: copy(s, lane.host, lane.dev, stream_for(s)),
        "barrier": lambda s: disguise(s, [api(s, "cudaDeviceSynchronize")]),
    }
    odds = {"collect": 0.3, "refill": 0.5, "more": 0.3, "barrier": 0.15}
    code: Code = []
    for name, step in steps.items():
        if scope.chance(name, odds.get(name, 0.85)):
            code += step(scope.at(name))
    return code


def take_turns(ring: Ring, more: Body) -> Code:
    def turn(scope: Scope) -> Code:
        k = scope.unit.name("slot")
        lane = ring.lane(k)
        alone = ring.per_device or not scope.chance("outer-buffers", 0.2)
        inner = enter(scope.declare(by_value("int", k)), ring, lane, alone)
        if not ring.shared and not ring.per_device:
            neighbour = ring.lane(f"({k} + 1) % {ring.depth}").stream
            inner = replace(inner, streams=(replace(neighbour, decoy=True), *inner.streams))
        # What the last turn of this lane may have left.
        scope.flow.merge(
            Pending(
                each, "write", lane.stream, marks=(lane.done,), harmless=each.space == "pageable"
            )
            for each in (lane.dev, lane.host)
        )
        code = [f"const int {k} = {scope.counters[-1].name} % {ring.depth};"]
        code += [api(scope, "cudaSetDevice", k)] if ring.per_device else []
        code += work_on(inner, lane, more)

        def in_lane(access: Pending) -> bool:
            return access.buffer.key in (lane.dev.key, lane.host.key)

        code += settle(inner, [each for each in scope.flow.pending if in_lane(each)], lane.stream)
        code += record(inner, lane.done, lane.stream)
        forget(scope, [each for each in scope.flow.pending if in_lane(each)])
        if not ring.shared:
            mine = [each for each in scope.flow.pending if each.stream.device == inner.device]
            code += settle(inner, mine, None)
        return code

    scope = ring.scope
    code = loop(scope.at("turns"), turn)
    code += [api(scope, "cudaSetDevice", scope.device)] if ring.per_device else []
    style = scope.pick("drain", {"device": 0 if ring.per_device else 2, "streams": 2, "events": 1})
    if scope.fault("no-drain"):
        return code
    if style == "device" and not ring.per_device:
        return code + disguise(scope, [api(scope, "cudaDeviceSynchronize")])

    def drain(inner: Scope, lane: Lane) -> Code:
        if style == "events":
            return [api(inner, "cudaEventSynchronize", lane.done.text)]
        return [api(inner, "cudaStreamSynchronize", lane.stream.text)]

    return code + disguise(
        scope, ring.for_lanes(scope, drain, skip=int(scope.fault("lane-not-drained")))
    )


def run_at_once(ring: Ring, more: Body, openmp: bool) -> Code:
    scope, k = ring.scope, ring.scope.unit.name("k")
    lane = ring.lane(k)
    inner = replace(
        enter(scope.at("thread").declare(by_value("int", k)), ring, lane, True), concurrent=True
    )
    code = work_on(inner, lane, more) + settle_all(inner)
    if lane.dev.device != "0":
        code.insert(0, api(scope, "cudaSetDevice", lane.dev.device))
    head = f"for (int {k} = 0; {k} < {ring.depth}; ++{k})"
    if openmp:
        code = [f"#pragma omp parallel for num_threads({ring.depth})", *braced(head, code)]
        return code + ([api(scope, "cudaSetDevice", scope.device)] if ring.per_device else [])
    team = scope.unit.name("team")
    return [
        f"std::thread {team}[{ring.depth}];",
        *braced(head, braced(f"{team}[{k}] = std::thread([&, {k}]", code, ");")),
        f"for (std::thread &each : {team}) each.join();",
    ]


def pipeline(scope: Scope, more: Body) -> Code:
    per_device = (
        scope.unit.two_gpus and scope.device == "0" and scope.chance("lane-for-each-gpu", 0.5)
    )
    explicit = [] if per_device else scope.own_streams()
    style = scope.pick(
        "pipeline", {"streams": 5, "shared-stream": 3 * bool(explicit), "threads": 1, "openmp": 0.7}
    )
    code = settle_all(scope)
    ring = new_ring(scope, per_device, scope.among(explicit) if style == "shared-stream" else None)
    code += ring.open()
    if style in ("threads", "openmp"):
        code += run_at_once(ring, more, style == "openmp")
    else:
        code += take_turns(ring, more)
    inner = ring.scope.at("after")
    if inner.chance("results", 0.8):
        code += ring.for_lanes(inner, lambda s, lane: host_read(s, lane.host))
    if inner.chance("exchange", 0.6 if per_device else 0.1):
        code += any_copy(inner, ring.lane("0").dev, ring.lane("1").dev) + settle_all(inner)
    return code + ring.close()
