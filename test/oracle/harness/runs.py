"""What the model saw a program do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from .program import OracleError, Program

# A line of a program, as "file:number".
Line = str

RACE_CHECKS = ("xfer-stream-race", "xfer-use-in-flight")
WRONG_RESULT_CHECKS = (
    "xfer-forbidden-call",
    "xfer-mismatched-free",
    "xfer-stream-race",
    "xfer-use-in-flight",
    "xfer-wrong-direction",
    "xfer-wrong-size",
    "xfer-wrong-space",
)
COST_CHECKS = (
    "xfer-alloc-in-loop",
    "xfer-async-pageable",
    "xfer-host-staged-copy",
    "xfer-missing-peer-access",
    "xfer-pin-for-one-copy",
    "xfer-register-untouched",
    "xfer-small-copies-in-loop",
    "xfer-stream-dropped",
    "xfer-sync-in-pipeline",
)
MODELLED_CHECKS = tuple(sorted(WRONG_RESULT_CHECKS + COST_CHECKS))

MACHINES = {"two-gpus": 2, "one-gpu": 1, "no-gpu": 0}


@dataclass(frozen=True)
class Setup:
    arguments: tuple[str, ...]
    machine: str = "two-gpus"
    latest: bool = False
    strict: bool = False

    def request(self) -> str:
        """A line of oracle-model's input."""
        return f"{MACHINES[self.machine]} {self.latest:d} {self.strict:d} " + " ".join(
            self.arguments
        )

    def __str__(self) -> str:
        schedule = "latest" if self.latest else "earliest"
        return f"input [{' '.join(self.arguments)}], {self.machine}, {schedule} schedule"


def setups_for(program: Program, also_on: Iterable[str] = ()) -> list[Setup]:
    """Every input under both schedules, on two GPUs and on each machine of `// machines:`."""
    others = sorted({*(program.directive("machines") or ()), *also_on})
    for machine in others:
        if machine not in MACHINES:
            raise OracleError(f"{program.name}: '{machine}' is none of {', '.join(MACHINES)}")
    return [
        Setup(arguments, machine, latest)
        for machine in ["two-gpus", *others]
        for arguments in program.inputs()
        for latest in ([False] if machine == "no-gpu" else [False, True])
    ]


@dataclass(frozen=True)
class Fault:
    # A check's name, "invalid" for any other bug, "unpredictable", or "remark".
    check: str
    detail: str
    size: int
    times: int
    # Call stacks, innermost line first. The first stack is that of the cause.
    stacks: tuple[tuple[Line, ...], ...]

    @property
    def cause(self) -> Line:
        return self.stacks[0][0] if self.stacks and self.stacks[0] else "?"

    @property
    def lines(self) -> frozenset[Line]:
        return frozenset(line for stack in self.stacks for line in stack)

    def __str__(self) -> str:
        stacks = "; ".join(" < ".join(stack) for stack in dict.fromkeys(self.stacks) if stack)
        return f"{self.check}: {self.detail}" + (f": {stacks}" if stacks else "")


@dataclass(frozen=True)
class Run:
    setup: Setup
    # An exit status, "crash" or "hang".
    status: str
    output: str
    leaks: int
    faults: tuple[Fault, ...]

    def has(self, check: str) -> bool:
        return any(fault.check == check for fault in self.faults)

    def invalidity(self) -> str | None:
        """A bug that no check is about, after which the run proves nothing."""
        if not self.status.isdigit():
            return f"a {self.status}"
        return next((str(each) for each in self.faults if each.check == "invalid"), None)


@dataclass(frozen=True)
class Observation:
    runs: tuple[Run, ...] = ()
    reached: frozenset[Line] = frozenset()
    # Why the program could not be built or loaded.
    error: str = ""

    def faults(self) -> dict[Fault, Setup]:
        """The faults that checks are about, each with the first run that shows it."""
        found: dict[Fault, Setup] = {}
        for run in self.runs:
            for fault in run.faults:
                if fault.check in MODELLED_CHECKS:
                    found.setdefault(fault, run.setup)
        return found

    def invalidity(self) -> str | None:
        for run in self.runs:
            if reason := run.invalidity():
                return f"{reason} ({run.setup})"
        return self.error or None


def parse_log(
    log: str, setups: Sequence[Setup], symbolize: Callable[[set[str]], Mapping[str, Line]]
) -> Observation:
    """Reads what oracle-model printed. `symbolize` leaves out addresses in libraries' code."""
    records = [line.split("\t") for line in log.splitlines()]
    for record in records:
        if record[0] == "unloadable":
            return Observation(error="the model lacks a function: " + record[1].split(": ", 1)[-1])
    reached = records.pop()[1].split()
    stacks = {stack for record in records if record[0] == "fault" for stack in record[5:]}
    line_at = symbolize({*reached, *" ".join(stacks).split()})
    lines_of = {
        stack: tuple(dict.fromkeys(line_at[each] for each in stack.split() if each in line_at))
        for stack in stacks
    }
    runs: list[Run] = []
    shared: dict[Fault, Fault] = {}
    faults, leaks = [], 0
    for kind, *rest in records:
        if kind == "fault":
            check, detail, size, times, *sites = rest
            fault = Fault(check, detail, int(size), int(times), tuple(lines_of[s] for s in sites))
            faults.append(shared.setdefault(fault, fault))
        elif kind == "leaks":
            leaks = int(rest[0])
        else:
            output = bytes.fromhex(rest[1]).decode(errors="replace")
            runs.append(Run(setups[len(runs)], rest[0], output, leaks, tuple(faults)))
            faults, leaks = [], 0
    return Observation(tuple(runs), frozenset(line_at[a] for a in reached if a in line_at))
