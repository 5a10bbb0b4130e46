"""What a statement can use where it stands, and what is in flight there."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from .dice import Dice
from .unit import Code, Unit

# Every buffer has at least `n` ints. Only the first few are ever looked at, which keeps runs short.
BYTES = "n * sizeof(int)"
CELLS = 8


@dataclass(frozen=True)
class Variable:
    name: str
    # How a function declares it as a parameter.
    parameter: str


@dataclass(frozen=True)
class Stream:
    key: str
    text: str
    device: str
    # "legacy", "blocking", "non-blocking", or "either" where an input decides.
    sync: str
    # A stream of which only a wrong wait makes use.
    decoy: bool = False

    @property
    def argument(self) -> list[str]:
        """The last argument of an async call."""
        return [] if self.sync == "legacy" else [self.text]


@dataclass(frozen=True)
class Event:
    key: str
    text: str
    device: str


@dataclass(frozen=True)
class Buffer:
    # Two views of the same memory have the same key.
    key: str
    text: str
    # "device", "managed", "pinned", "pageable", or "host" for either of the last two.
    space: str
    device: str
    # How a kernel names it, if one may.
    for_kernel: str | None = None
    # A library's object that views it.
    image: str | None = None

    @property
    def on_host(self) -> bool:
        return self.space not in ("device", "managed")


@dataclass(frozen=True)
class Condition:
    """A test of an input, which has one value for the whole run."""

    input: str
    truth: bool


@dataclass(frozen=True)
class Pending:
    """An access by a stream that the host has not waited for."""

    buffer: Buffer
    use: str
    stream: Stream
    guard: Condition | None = None
    # The events that were recorded behind it, and the streams that wait for it.
    marks: tuple[Event, ...] = ()
    followers: tuple[Stream, ...] = ()
    # A copy of pageable memory is over for the host once the call returns.
    harmless: bool = False


@dataclass
class Flow:
    """The generator's estimate of the state. It decides how many programs are correct, while the
    model alone decides which."""

    pending: list[Pending] = field(default_factory=list)
    # Every access so far, with its stream, or None for the host.
    accesses: list[tuple[Buffer, str, Stream | None]] = field(default_factory=list)
    # The inputs and counters that an early exit has tested. A second test might never hold.
    spent: set[str] = field(default_factory=set)

    def merge(self, other: Iterable[Pending]) -> None:
        self.pending = list(dict.fromkeys([*self.pending, *other]))


@dataclass(frozen=True)
class Jump:
    statement: str
    # How many cleanups belong to scopes that it does not leave.
    kept: int


@dataclass(frozen=True)
class Counter:
    name: str
    trips: str


Resource = TypeVar("Resource", Buffer, Stream, Event)


@dataclass(frozen=True)
class Scope:
    unit: Unit
    dice: Dice
    flow: Flow
    variables: tuple[Variable, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    streams: tuple[Stream, ...] = ()
    events: tuple[Event, ...] = ()
    counters: tuple[Counter, ...] = ()
    jumps: tuple[Jump, ...] = ()
    # What releases the resources in scope, outermost first.
    cleanups: tuple[Code, ...] = ()
    # The inputs and counters that enclosing branches have tested, and the innermost input's test.
    tested: frozenset[str] = frozenset()
    guard: Condition | None = None
    device: str = "0"
    depth: int = 0
    holds_cuda: bool = False
    # Several threads run this code at once.
    concurrent: bool = False
    capturing: Stream | None = None
    # Nothing is hidden and there is no hazard, so a fix can most often be proved.
    calm: bool = False

    def at(self, label: str) -> "Scope":
        return replace(self, dice=self.dice.at(label))

    def pick(self, label: str, weights: Mapping[str, float]) -> str:
        return self.dice.pick(label, weights)

    def chance(self, label: str, probability: float) -> bool:
        return self.dice.chance(label, probability)

    def fault(self, label: str, weight: float = 1) -> bool:
        return self.chance(f"fault-{label}", min(0.9, self.unit.fault_rate * weight))

    def disguised(self, label: str, weights: Mapping[str, float], weight: float = 1) -> str:
        """The first option, or else, as often as this program hides things, one of the others."""
        rate = 0 if self.calm else min(0.9, self.unit.disguise_rate * weight)
        plain, *others = weights
        total = sum(weights[each] for each in others)
        odds = {each: rate * weights[each] / total for each in others}
        return self.pick(label, {plain: 1 - rate, **odds})

    def among(self, items: Sequence[Resource]) -> Resource:
        return self.dice.among("among", items, lambda item: item.key)

    def number(self) -> str:
        """A small value, which differs between the iterations of a loop."""
        value = str(self.dice.draw("number", range(1, 5)))
        return f"{self.counters[-1].name} % 5 + {value}" if self.counters else value

    def declare(self, *variables: Variable) -> "Scope":
        names = {each.name for each in variables}
        kept = tuple(each for each in self.variables if each.name not in names)
        return replace(self, variables=kept + variables)

    def with_buffer(self, buffer: Buffer) -> "Scope":
        cuda = self.holds_cuda or buffer.space != "pageable"
        return replace(self, buffers=(*self.buffers, buffer), holds_cuda=cuda)

    def with_cleanup(self, code: Code) -> "Scope":
        return replace(self, cleanups=(*self.cleanups, code))

    def with_jumps(self, *statements: str, keeping: Sequence[str] = ()) -> "Scope":
        """Allows these jumps to here, and of the outer ones those that start with `keeping`."""
        outer = tuple(each for each in self.jumps if each.statement.startswith(tuple(keeping)))
        return replace(self, jumps=outer + tuple(Jump(s, len(self.cleanups)) for s in statements))

    def isolated(self) -> "Scope":
        return replace(self, buffers=(), streams=(), events=(), jumps=())

    @property
    def legacy(self) -> Stream:
        return Stream(f"legacy {self.device}", "0", self.device, "legacy")

    def own_streams(self) -> list[Stream]:
        return [each for each in self.streams if each.device == self.device and not each.decoy]

    def used_in(self, code: Code) -> list[Variable]:
        words = set(re.findall(r"(?<![.\w])\w+", " ".join(code)))
        return [each for each in self.variables if each.name in words]

    def outline(self, stem: str, code: Code) -> tuple[str, list[Variable]]:
        """Moves the code into a new function. Returns its name and its parameters."""
        name, used = self.unit.name(stem), self.used_in(code)
        self.unit.function(self.dice, f"void {name}({parameters(used)})", code)
        return name, used


# Writes the statements of a block.
Body = Callable[[Scope], Code]


def parameters(variables: Iterable[Variable]) -> str:
    return ", ".join(each.parameter for each in variables)


def arguments(variables: Iterable[Variable]) -> str:
    return ", ".join(each.name for each in variables)


def declarator(kind: str, name: str) -> str:
    return kind + name if kind.endswith("*") else f"{kind} {name}"


def by_value(kind: str, name: str) -> Variable:
    return Variable(name, declarator(kind, name))


def by_reference(kind: str, name: str) -> Variable:
    return Variable(name, declarator(kind, "&" + name))
