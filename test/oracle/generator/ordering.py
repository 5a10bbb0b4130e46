"""Waits and events. Each is written only where an access needs it, so leaving one out is a race."""

from collections.abc import Sequence
from dataclasses import replace

from .calls import api
from .carriers import disguise
from .inputs import is_open, new_condition, spell
from .scope import Buffer, Event, Pending, Scope, Stream
from .unit import Code, braced

# A buffer, and "read", "write" or "atomic".
Access = tuple[Buffer, str]


def follows(later: Stream | None, earlier: Pending) -> bool:
    if later is None:
        return False
    pair = {later.sync, earlier.stream.sync}
    implicit = pair == {"legacy", "blocking"} and later.device == earlier.stream.device
    return implicit or later == earlier.stream or later in earlier.followers


def conflicts(access: Access, earlier: Pending) -> bool:
    buffer, use = access
    return buffer.key == earlier.buffer.key and (use != earlier.use or use == "write")


def prepare(scope: Scope, accesses: Sequence[Access], on: Stream | None) -> Code:
    """Orders the stream, or the host, after all that these accesses conflict with."""
    scope.flow.accesses += [(buffer, use, on) for buffer, use in accesses]
    return settle(
        scope,
        [each for each in scope.flow.pending if any(conflicts(a, each) for a in accesses)],
        on,
    )


def issue(scope: Scope, accesses: Sequence[Access], on: Stream) -> None:
    scope.flow.merge(
        Pending(
            buffer,
            use,
            on,
            scope.guard,
            harmless=buffer.space == "pageable" and not scope.capturing,
        )
        for buffer, use in accesses
    )


def forget(scope: Scope, over: Sequence[Pending]) -> None:
    scope.flow.pending = [each for each in scope.flow.pending if each not in over]


def note_blocking_call(scope: Scope) -> None:
    """The host has waited for the legacy stream."""
    forget(scope, [each for each in scope.flow.pending if follows(scope.legacy, each)])


def settle_all(scope: Scope) -> Code:
    return settle(scope, scope.flow.pending, None)


def settle(scope: Scope, earlier: Sequence[Pending], on: Stream | None) -> Code:
    code: Code = []
    if scope.capturing:
        # Nothing runs yet, and a wait for it would never end.
        return code
    wanted = {(each.buffer, each.use, each.stream) for each in earlier}
    for stream in dict.fromkeys(each.stream for each in earlier):
        # The wait for one stream may have covered or marked the accesses of the next.
        due = [
            each
            for each in scope.flow.pending
            if each.stream == stream
            and (each.buffer, each.use, stream) in wanted
            and not follows(on, each)
        ]
        if due:
            code += order(scope.at("order"), due, on)
    return code


def order(scope: Scope, due: list[Pending], on: Stream | None) -> Code:
    """Orders `on` after accesses that are all of one stream."""
    harmless = all(each.harmless for each in due)
    needless = 0 if scope.calm else 0.1 if scope.unit.bias == "fixes" else 0.25
    if scope.chance("no-wait-for-pageable", needless) if harmless else scope.fault("no-wait"):
        forget(scope, due)
        return []
    stream = due[0].stream
    assert stream.sync == "legacy" or stream in scope.streams, "a stream has left its scope"
    marks = [each for each in scope.events if all(each in access.marks for access in due)]
    if scope.fault("wrong-wait"):
        forget(scope, due)
        code = wrong_wait(scope, stream, on)
    elif marks and scope.chance("earlier-event", 0.8):
        code = wait_for_event(scope, scope.among(marks), on)
    elif on and stream.device == scope.device and scope.chance("event-between-streams", 0.6):
        code = through_new_event(scope, stream, on)
    else:
        code = wait_for_stream(scope, stream)

    guard = due[0].guard
    if guard and all(each.guard == guard for each in due) and is_open(scope, guard.input):
        if scope.chance("wait-under-same-test", 0.6):
            code = braced(f"if ({spell(scope, guard)})", code)
    elif (
        scope.chance("conditional-wait", needless) if harmless else scope.fault("conditional-wait")
    ):
        if condition := new_condition(scope):
            code = braced(f"if ({spell(scope, condition)})", code)
    return disguise(scope, code, weight=1.5)


def record(scope: Scope, event: Event, stream: Stream) -> Code:
    def remarked(access: Pending) -> Pending:
        others = tuple(each for each in access.marks if each != event)
        return replace(access, marks=others + (event,) if follows(stream, access) else others)

    scope.flow.pending = [remarked(each) for each in scope.flow.pending]
    return [api(scope, "cudaEventRecord", event.text, *stream.argument)]


def wait_for_event(scope: Scope, event: Event, on: Stream | None) -> Code:
    marked = [each for each in scope.flow.pending if event in each.marks]
    forget(scope, marked)
    if on:
        scope.flow.merge(replace(each, followers=(*each.followers, on)) for each in marked)
        return [api(scope, "cudaStreamWaitEvent", on.text, event.text, "0")]
    if scope.chance("poll-event", 0.2):
        return [f"while (cudaEventQuery({event.text}) == cudaErrorNotReady) {{}}"]
    return [api(scope, "cudaEventSynchronize", event.text)]


def new_event(scope: Scope) -> tuple[Event, Code, Code]:
    """An event, with the code that makes it and the code that ends it."""
    name = scope.unit.name("ready")
    create = api(scope, "cudaEventCreateWithFlags", f"&{name}", "cudaEventDisableTiming")
    start, end = [f"cudaEvent_t {name};", create], [api(scope, "cudaEventDestroy", name)]
    return Event(scope.dice.at("event").path, name, scope.device), start, end


def through_new_event(scope: Scope, stream: Stream, on: Stream | None) -> Code:
    event, start, end = new_event(scope)
    return start + record(scope, event, stream) + wait_for_event(scope, event, on) + end


def wait_for_stream(scope: Scope, stream: Stream) -> Code:
    """Has the host wait for the stream, perhaps as the side effect of another call."""
    if stream.device != scope.device:
        there = wait_for_stream(replace(scope, device=stream.device), stream)
        if stream.sync != "legacy" and scope.fault("wait-on-other-device", 3):
            return [api(scope, "cudaDeviceSynchronize")]
        return [
            api(scope, "cudaSetDevice", stream.device),
            *there,
            api(scope, "cudaSetDevice", scope.device),
        ]
    unit, text = scope.unit, stream.text
    blocking = stream.sync in ("legacy", "blocking")
    devices = [
        each for each in scope.buffers if each.space == "device" and each.device == scope.device
    ]
    style = scope.pick(
        "wait",
        {
            "stream": 200 if scope.calm else 10,
            "device": 4,
            "event": 2,
            "poll": 1,
            "library": 0.7,
            "callback-flag": 0.5,
            "callback-atomic": 0.3,
            "release": 0.5,
            "legacy": 1 if stream.sync == "blocking" else 0,
            "read-back": 1 if blocking and devices else 0,
        },
    )
    if style == "event":
        return through_new_event(scope, stream, None)
    whole_device = style in ("device", "release")
    forget(
        scope,
        [
            each
            for each in scope.flow.pending
            if stream in (each.stream, *each.followers)
            or (whole_device and each.stream.device == scope.device)
        ],
    )
    if style == "stream":
        return [api(scope, "cudaStreamSynchronize", text)]
    if style == "device":
        return [api(scope, "cudaDeviceSynchronize")]
    if style == "legacy":
        return [api(scope, "cudaStreamSynchronize", "0")]
    if style == "poll":
        return [f"while (cudaStreamQuery({text}) == cudaErrorNotReady) {{}}"]
    if style == "library":
        return [f"vendor::finish({text});"]
    name = unit.name("token")
    if style == "release":
        return [
            f"int *{name};",
            api(scope, "cudaMalloc", f"&{name}", "4"),
            api(scope, "cudaFree", name),
        ]
    if style == "read-back":
        # No kernel writes this cell.
        cell = f"{scope.among(devices).text} + 100"
        return [
            f"int {name};",
            api(scope, "cudaMemcpy", f"&{name}", cell, "4", "cudaMemcpyDeviceToHost"),
        ]
    kind = "volatile bool" if style == "callback-flag" else "std::atomic<bool>"
    signal = f"[](void *flag) {{ *({kind} *)flag = true; }}"
    launch = f"cudaLaunchHostFunc({text}, {signal}, (void *)&{name})"
    return [f"{kind} {name}{{false}};", f"if ({launch} == cudaSuccess) while (!{name}) {{}}"]


def wrong_wait(scope: Scope, stream: Stream, on: Stream | None) -> Code:
    """Something that looks like a wait, and most often is none."""
    others = [each for each in (*scope.streams, scope.legacy) if each != stream]
    style = scope.pick(
        "near-miss",
        {
            "one-query": 1,
            "unrecorded-event": 1,
            "other-stream": 2 if others else 0,
            "stale-event": 2 if scope.events else 0,
            "only-the-stream-waits": 0 if on else 1,
        },
    )
    if style == "one-query":
        return [f"(void)cudaStreamQuery({stream.text});"]
    if style == "other-stream":
        return [api(scope, "cudaStreamSynchronize", scope.among(others).text)]
    if style == "stale-event":
        return wait_for_event(scope, scope.among(scope.events), on)
    if style == "only-the-stream-waits" and stream.device == scope.device:
        return through_new_event(scope, stream, scope.legacy)
    event, start, end = new_event(scope)
    return start + wait_for_event(scope, event, on) + end
