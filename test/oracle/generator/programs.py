"""Composes statements at random, into blocks and into a whole program."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..harness.program import Program
from . import hazards, idioms
from .carriers import carry
from .control import attempt, branch, early_exit, loop
from .dice import Dice, Ledger
from .inputs import INPUT_VARIABLES
from .operations import (
    any_copy,
    consume,
    copy,
    host_function,
    host_read,
    host_write,
    memset,
    pick_stream,
)
from .ordering import record, settle_all
from .resources import (
    DEVICE_SPACES,
    HOST_SPACES,
    using,
    with_any_buffer,
    with_buffer,
    with_event,
    with_other_device,
    with_stream,
)
from .rings import pipeline
from .scope import Body, Buffer, Flow, Scope, by_value
from .unit import Code, Unit, braced

MAX_DEPTH = 2
HOST_VISIBLE = {**HOST_SPACES, "managed": 1.0}


def transfer(scope: Scope, up: bool) -> Code:
    return using(
        scope,
        DEVICE_SPACES,
        lambda inner, dev: using(
            inner,
            HOST_SPACES,
            lambda s, host: any_copy(s, dev, host) if up else any_copy(s, host, dev),
        ),
    )


def hand_over(scope: Scope) -> Code:
    """An async copy of pinned memory, and then the host's use of it, for which it must wait."""

    def use(inner: Scope, dev: Buffer, host: Buffer) -> Code:
        up = inner.dice.draw("up", (True, False))
        code = copy(inner.at("copy"), *((dev, host) if up else (host, dev)), pick_stream(inner))
        code += (
            statement(replace(inner.at("meanwhile"), depth=MAX_DEPTH + 1))
            if inner.chance("meanwhile", 0.3)
            else []
        )
        user = inner.at("use")
        return code + (host_write(user, host) if up else host_read(user, host))

    return using(
        scope,
        DEVICE_SPACES,
        lambda outer, dev: using(outer, {"pinned": 1}, lambda inner, host: use(inner, dev, host)),
    )


def copy_on_device(scope: Scope) -> Code:
    return using(
        scope,
        DEVICE_SPACES,
        lambda inner, source: using(
            inner, DEVICE_SPACES, lambda s, to: any_copy(s, to, source), but=[source]
        ),
    )


def mark(scope: Scope) -> Code:
    events = [each for each in scope.events if each.device == scope.device]
    return record(scope, scope.among(events), pick_stream(scope)) if events else []


def group(scope: Scope) -> Code:
    """A block inside a construct. The plain construct is none, so it can be shrunk away."""

    def body(inner: Scope) -> Code:
        # The same dice for every construct, so that the block stays the same.
        return block(replace(inner, dice=dice))

    dice = scope.dice.at("block")
    free = not scope.capturing
    style = scope.pick(
        "around",
        {
            "nothing": 0.01,
            "branch": 5,
            "loop": 4,
            "callee": 3,
            "try": 1 * free,
            "buffer": 2 * free,
            "stream": 1.5 * free,
            "event": 0.5 * free,
            "other-device": 3 * (free and scope.unit.two_gpus and scope.device in ("0", "1")),
        },
    )
    if style == "branch":
        return branch(scope, body, lambda inner: block(inner) if inner.chance("else", 0.4) else [])
    if style == "callee":
        return carry(scope, body, weight=100)
    if style == "buffer":
        return with_any_buffer(
            scope, {**DEVICE_SPACES, **HOST_SPACES}, lambda inner, _: body(inner)
        )
    constructs: dict[str, Callable[[Scope, Body], Code]] = {
        "loop": loop,
        "try": attempt,
        "stream": with_stream,
        "event": with_event,
        "other-device": with_other_device,
    }
    return constructs[style](scope, body) if style in constructs else body(scope)


def statement(scope: Scope) -> Code:
    unit = scope.unit
    nests = max(0, MAX_DEPTH + 1 - scope.depth) / MAX_DEPTH
    free = not scope.capturing
    # Idioms are long, so they are rare below the top.
    idiom = free * nests**2
    alone = idiom * (not scope.concurrent)
    for_fixes = 4 if unit.bias == "fixes" else 1
    faulty = unit.fault_rate * free
    statements: dict[str, tuple[float, Body]] = {
        "nothing": (0.01, lambda _: []),
        "upload": (3, lambda s: transfer(s, up=True)),
        "download": (3, lambda s: transfer(s, up=False)),
        "hand-over": (4 * free, hand_over),
        "given-stream": (0.8 * idiom, idioms.given_stream),
        "copy-on-device": (0.7, copy_on_device),
        "launch": (4, idioms.kernel_on_any),
        "memset": (0.7, lambda s: using(s, DEVICE_SPACES, memset)),
        "host-read": (3 * free, lambda s: using(s, HOST_VISIBLE, host_read)),
        "host-write": (2.5 * free, lambda s: using(s, HOST_VISIBLE, host_write)),
        "read-back": (0.5 * free, lambda s: using(s, DEVICE_SPACES, consume)),
        "host-function": (0.4, lambda s: using(s, {"pinned": 1}, host_function)),
        "record": (3 * bool(scope.events), mark),
        "wait": (0.5 * free, settle_all),
        "exit": ((0.5 if scope.calm else 3) * bool(scope.jumps), early_exit),
        "group": (14 * nests, group),
        "pipeline": (3 * alone * (scope.depth < 2), lambda s: pipeline(s, block)),
        "scratch-loop": (1.5 * idiom * for_fixes, lambda s: hazards.scratch_loop(s, block)),
        "feed-loop": (0.7 * idiom * for_fixes, lambda s: hazards.feed_loop(s, block)),
        "awaited-copy": (0.3 * idiom * for_fixes, hazards.awaited_copy),
        "relay": (1.5 * idiom, idioms.relay),
        "bounce": (0.4 * idiom, idioms.bounce),
        "piecewise": (1 * idiom, idioms.piecewise),
        "graph": (1.3 * alone, lambda s: idioms.graph(s, block)),
        "deep-copy": (0.6 * idiom, idioms.deep_copy),
        "symbol": (0.4 * alone * (not unit.split and not unit.two_gpus), idioms.symbol),
        "either-space": (0.7 * idiom, idioms.either_space),
        "cache": (0.8 * idiom, lambda s: idioms.cache(s, block)),
        "between-devices": (
            6 * idiom * (unit.two_gpus and scope.device in ("0", "1")),
            idioms.between_devices,
        ),
        "reset": (
            0 if scope.holds_cuda or scope.device != "0" else 3 * alone,
            hazards.reset_device,
        ),
        "wrong-space": (4 * faulty, idioms.wrong_space),
        "misused-helper": (3 * faulty, hazards.misused_helper),
        "too-small": (1.5 * faulty, idioms.too_small),
    }
    name = scope.pick("statement", {name: weight for name, (weight, _) in statements.items()})
    return statements[name][1](scope.at(name))


def block(scope: Scope) -> Code:
    lengths = {0: (2, 3, 3, 4), 1: (1, 2, 3)}.get(scope.depth, (1, 1, 2))
    inner = replace(scope, depth=scope.depth + 1)
    return [
        line
        for _ in range(scope.dice.draw("length", lengths))
        for line in statement(inner.at("statement"))
    ]


def invite_fix(scope: Scope) -> Code:
    deeper = replace(scope, depth=3 if scope.calm else scope.dice.draw("depth", (1, 2, 2)))
    style = scope.pick(
        "invite",
        {
            "nothing": 0.01,
            "scratch-loop": 7,
            "feed-loop": 4,
            "awaited-copy": 1,
            "register": 0.7,
            "misused-helper": 2,
        },
    )
    if style == "register":
        return with_buffer(deeper, "pinned", lambda s, _: block(s), allocator="registered")
    if style == "misused-helper":
        return hazards.misused_helper(deeper)
    if style == "scratch-loop":
        return hazards.scratch_loop(deeper, block)
    if style == "feed-loop":
        return hazards.feed_loop(deeper, block)
    return hazards.awaited_copy(deeper) if style == "awaited-copy" else []


def work(scope: Scope) -> Code:
    if scope.unit.bias != "fixes":
        return block(scope)
    other = statement(replace(scope.at("statement"), depth=2))
    calm = replace(scope.at("second"), calm=scope.dice.draw("calm", (True, True, True, False)))
    return other + invite_fix(scope.at("first")) + invite_fix(calm)


def open_resources(scope: Scope, kinds: Sequence[str], body: Body) -> Code:
    """Gives the block some of these resources, the first outermost."""
    if not kinds:
        return body(scope)
    kind, rest = kinds[0], scope.dice

    def inside(inner: Scope, *_: object) -> Code:
        # The same dice whether or not the resource is there.
        return open_resources(replace(inner, dice=rest), kinds[1:], body)

    here = scope.at(kind)
    if not here.chance(kind, OPENING[kind]):
        return inside(scope)
    if kind.endswith("stream"):
        return with_stream(here, inside)
    if kind == "event":
        return with_event(here, inside)
    if kind == "early-host":
        return with_buffer(here, "pageable", inside)
    return with_any_buffer(here, DEVICE_SPACES if kind.endswith("device") else HOST_SPACES, inside)


# The resources with which a program may begin, and the chance of each.
OPENING = {
    "early-host": 0.35,
    "stream": 0.85,
    "second-stream": 0.35,
    "event": 0.25,
    "device": 0.95,
    "second-device": 0.3,
    "host": 0.85,
    "second-host": 0.15,
}


def with_gpu(scope: Scope) -> Code:
    # A program that ignores errors would go on with no GPU, and mean nothing.
    looks = scope.chance("cpu-fallback", 0.3) or scope.unit.on_error in ("ignore", "go-on")
    code = hazards.cpu_fallback(scope.at("fallback")) if looks else []
    bare = scope.chance("no-resources", 0.2 if scope.unit.bias == "fixes" else 0.04)
    kinds = [] if bare else list(OPENING)[1:]
    code += braced("", carry(scope.at("work"), lambda inner: open_resources(inner, kinds, work)))
    if scope.chance("final-reset", 0.1):
        code += hazards.reset_device(scope.at("reset"))
    return code


def generate(
    seed: int, bias: str = "mixed", plain: frozenset[str] = frozenset()
) -> tuple[Program, list[str]]:
    """Returns the program, and the paths of the choices that `plain` could take back."""
    ledger = Ledger(f"{bias} {seed}", plain)
    dice = Dice(ledger)
    unit = Unit(dice.at("unit"), bias)
    scope = Scope(unit, dice, Flow(), variables=INPUT_VARIABLES)
    # Above the thresholds of the checks: 64 KiB for most, and 1 MiB for a registration.
    if unit.size in ("constant", "large"):
        unit.declare([f"const size_t n = {20000 if unit.size == 'constant' else 1 << 18};"])
    elif unit.size == "global":
        unit.variable("size_t n")
        unit.read_input("n", "n", [20000])
    else:
        unit.read_input("n", "const size_t n", [20000])
        scope = scope.declare(by_value("size_t", "n"))
    unit.variable("unsigned sum")
    main = open_resources(scope, ["early-host"], with_gpu) + ['printf("%u\\n", sum);']
    program = Program(f"{bias}-{seed}", unit.render(main), frozenset(ledger.taken.values()))
    return program, list(ledger.taken)
