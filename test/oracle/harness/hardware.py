"""Holds the model against a real GPU, in two steps, since that machine may have no LLVM."""

import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .model import Model
from .program import HOME, INCLUDE, SAMPLES, OracleError, Program, load
from .runs import Run, Setup

INPUTS_EACH = 3


def strict_runs(
    model: Model, program: Program, inputs: Iterable[tuple[str, ...]]
) -> list[tuple[Run, Run]]:
    """For each input, the runs under both schedules."""
    setups = [
        Setup(each, "one-gpu", latest, strict=True) for each in inputs for latest in (False, True)
    ]
    seen = model.observe(program, setups)
    if seen.error:
        raise OracleError(f"{program.name}: {seen.error}")
    return list(zip(seen.runs[::2], seen.runs[1::2]))


def comparable(pair: tuple[Run, Run]) -> str | None:
    """What a real run must share with these: "output", only "statuses", or nothing."""
    surprises = {f.detail for run in pair for f in run.faults if f.check == "unpredictable"}
    if any(run.invalidity() for run in pair) or surprises - {"a race"}:
        return None
    return "statuses" if surprises or pair[0].output != pair[1].output else "output"


def pack(model: Model, programs: Iterable[Program], count: int, folder: Path) -> None:
    """Writes the first `count` programs that have a defined result, and the script to run them."""
    if folder.exists():
        raise OracleError(f"{folder} exists already")
    behaviour = load(SAMPLES / "behaviour.cu")
    behaviour.write(folder / "behaviour")
    runs = [f"behaviour {part}" for (part,) in behaviour.inputs()]
    for program in programs:
        usable = [
            p[0].setup.arguments
            for p in strict_runs(model, program, program.inputs())
            if comparable(p)
        ]
        if not usable:
            continue
        program.without_unused_headers().write(folder / program.name)
        spread = {usable[(len(usable) - 1) * k // (INPUTS_EACH - 1)] for k in range(INPUTS_EACH)}
        runs += [" ".join([program.name, *each]) for each in sorted(spread, reverse=True)]
        count -= 1
        if count == 0:
            break
    (folder / "runs.txt").write_text("".join(line + "\n" for line in runs))
    for file in INCLUDE / "vendor.h", INCLUDE / "vendor.cpp", HOME / "run-on-gpu.sh":
        shutil.copy(file, folder)


def statuses(status: str, output: str) -> list[str]:
    # Threads may print in any order.
    return [status, *sorted(line for line in output.splitlines() if line.startswith("CUDA error"))]


def compare(model: Model, folder: Path, results: Path) -> bool:
    """Prints where the real runs differ from the model's, and returns whether none does."""
    tally: Counter[str] = Counter()
    programs, differing = set(), set()
    records = [each.partition("\n") for each in ("\n" + results.read_text()).split("\n=== ")[1:]]
    for header, _, output in records:
        status, name, *arguments = header.split()
        [pair] = strict_runs(model, load(folder / name), [tuple(arguments)])
        # The probes ask whether a call waits, which shows under the latest schedule only.
        run, extent = (pair[1], "probes") if name == "behaviour" else (pair[0], comparable(pair))
        real, modelled = output.strip().splitlines(), run.output.strip().splitlines()
        agrees = statuses(status, output) == statuses(run.status, run.output)
        agrees &= extent == "statuses" or sorted(real) == sorted(modelled)
        tally[extent or "undefined"] += 1
        programs.add(name)
        if extent and not agrees:
            differing.add(name)
            print(f"{name} {arguments}: status {status} on the GPU, {run.status} in the model")
            for label, mine, other in ("GPU", real, modelled), ("model", modelled, real):
                for line in Counter(mine) - Counter(other):
                    print(f"  {label + ':':7}{line}")
    missing = len((folder / "runs.txt").read_text().splitlines()) - len(records)
    print(
        f"{len(programs - {'behaviour'})} programs: {tally['output']} runs compared in statuses "
        f"and output, {tally['statuses']} racing ones in statuses, {tally['undefined']} undefined, "
        f"{missing} missing; {tally['probes']} groups of probes; {len(differing)} programs differ"
    )
    return not differing and not missing
