"""Gives a block a new buffer, stream or event, and takes it away again after the block."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from .calls import api
from .carriers import disguise
from .holders import hold
from .inputs import new_condition, spell
from .operations import consume, initialise, on_device
from .ordering import forget, issue, prepare, settle
from .owners import Owned, own
from .scope import CELLS, Body, Buffer, Event, Scope, Stream, by_reference, by_value
from .unit import Code, braced

HOST_SPACES: dict[str, float] = {"pinned": 5, "pageable": 4, "host": 1.5}
DEVICE_SPACES: dict[str, float] = {"device": 8, "managed": 1}

BufferBody = Callable[[Scope, Buffer], Code]


def name_buffer(owned: Owned, space: str, key: str) -> tuple[Code, Scope, Buffer]:
    """Adds the other names under which the program uses the memory."""
    scope, code = owned.scope, []
    buffer = Buffer(key, owned.text, space, scope.device)
    if space == "pinned" and (
        owned.recipe.allocator != "registered" or scope.chance("mapped", 0.3)
    ):
        buffer = replace(buffer, for_kernel=owned.text)
        if owned.recipe.allocator != "cudaMallocHost":
            alias = scope.unit.name("alias")
            code += [
                f"int *{alias} = nullptr;",
                api(scope, "cudaHostGetDevicePointer", f"&{alias}", owned.text, "0"),
            ]
            scope, buffer = scope.declare(by_value("int *", alias)), replace(
                buffer, for_kernel=alias
            )
    elif not buffer.on_host:
        buffer = replace(buffer, for_kernel=owned.text)
    if buffer.on_host and scope.chance("library-view", 0.1 if scope.unit.bias == "fixes" else 0.04):
        image = scope.unit.name("image")
        code.append(f"vendor::Image {image}({owned.text}, {CELLS});")
        scope, buffer = scope.declare(by_reference("vendor::Image", image)), replace(
            buffer, image=image
        )
    return code, scope, buffer


def with_buffer(
    scope: Scope,
    space: str,
    body: BufferBody,
    *,
    count: str = "n",
    allocator: str = "",
    written: bool = True,
    read: float = 0.6,
) -> Code:
    """`written` gives the buffer its first values, and `read` is the chance that its last count."""
    owned = own(scope.at("own"), space, count, allocator)
    naming, inner, buffer = name_buffer(owned, space, scope.dice.path)
    inner = replace(inner, dice=scope.dice).with_buffer(buffer).with_cleanup(owned.end)
    pool = owned.recipe.stream
    if pool:
        issue(inner, [(buffer, "write")], pool)
        # An early exit would destroy the stream before a destructor releases on it.
        inner = inner if owned.end else replace(inner, jumps=())
    code = owned.start + naming
    if written and not (owned.zeroed and scope.chance("left-zero", 0.5)):
        code += initialise(inner.at("first"), buffer, owned.recipe.size)
    code += body(inner.at("body"), buffer)
    if scope.chance("result", read):
        code += consume(inner.at("last"), buffer)

    # These releases wait for the device by themselves.
    waits = owned.recipe.allocator in ("cudaMalloc", "cudaMallocManaged", "cudaMallocHost")
    waits &= space != "pageable"
    if not waits or scope.chance("wait-before-release", 0.4):
        frees_in_order = any("cudaFreeAsync" in line for line in owned.end)
        code += prepare(inner.at("end"), [(buffer, "write")], pool if frees_in_order else None)
    forget(
        scope,
        [
            each
            for each in scope.flow.pending
            if each.buffer.key == buffer.key or (waits and each.stream.device == scope.device)
        ],
    )
    return code + owned.end if owned.end else braced("", code)


def with_any_buffer(scope: Scope, spaces: Mapping[str, float], body: BufferBody) -> Code:
    return with_buffer(scope, scope.pick("space", spaces), body)


def using(
    scope: Scope, spaces: Mapping[str, float], body: BufferBody, but: Sequence[Buffer] = ()
) -> Code:
    """Runs the block with a buffer that is in scope, or with a new one if there is none."""
    fitting = [
        each
        for each in scope.buffers
        if each.space in spaces
        and all(each.key != other.key for other in but)
        and (each.space != "device" or each.device == scope.device)
    ]
    if fitting:
        return body(scope.at("body"), scope.among(fitting))
    return [] if scope.capturing else with_any_buffer(scope, spaces, body)


def with_stream(scope: Scope, body: Body, explicit: bool = False) -> Code:
    style = scope.pick(
        "stream",
        {
            "blocking": 4,
            "non-blocking": 4,
            "either": 0.7,
            "per-thread": 0 if explicit else 0.7,
        },
    )
    if style == "per-thread":
        stream = Stream(
            f"per-thread {scope.device}", "cudaStreamPerThread", scope.device, "blocking"
        )
        start: Code = []
        end: Code = []
        inner = scope
    else:
        holder = hold(scope, "cudaStream_t", "stream")
        condition = new_condition(scope) if style == "either" else None
        flags = "cudaStreamNonBlocking"
        if condition:
            flags = f"{spell(scope, condition)} ? {flags} : cudaStreamDefault"
        if style == "blocking":
            create = api(scope, "cudaStreamCreate", f"&{holder.text}")
        else:
            create = api(scope, "cudaStreamCreateWithFlags", f"&{holder.text}", flags)
        stream = Stream(scope.dice.path, holder.text, scope.device, style)
        start = holder.declaration + disguise(holder.writable, [create], 0.5)
        end, inner = [api(scope, "cudaStreamDestroy", holder.text)], holder.readable
    inner = replace(inner, streams=(*inner.streams, stream), holds_cuda=True).with_cleanup(end)
    code = body(inner.at("body"))
    unfinished = [each for each in scope.flow.pending if each.stream == stream]
    return start + code + settle(inner.at("end"), unfinished, None) + end


def with_event(scope: Scope, body: Body) -> Code:
    holder = hold(scope, "cudaEvent_t", "event")
    event = Event(scope.dice.path, holder.text, scope.device)
    end = [api(scope, "cudaEventDestroy", holder.text)]
    inner = replace(holder.readable, events=(*scope.events, event), holds_cuda=True)
    code = body(inner.with_cleanup(end).at("body"))
    return [*holder.declaration, api(scope, "cudaEventCreate", f"&{holder.text}"), *code, *end]


def with_other_device(scope: Scope, body: Body) -> Code:
    other = "1" if scope.device == "0" else "0"
    return on_device(scope, other, body(replace(scope.at("body"), device=other, jumps=())))
