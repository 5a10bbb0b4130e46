"""Holds xfer-tidy against programs that run on a CPU model of CUDA.

A PROGRAM is a seed (7), a range of seeds (0-4999), a generated program's name (fixes-7), a
source file, a folder with a main.cu, or a folder of those. The exit status is 1 for a false
warning, a broken fix or a program that proves nothing, and 2 if the oracle could not run.
"""

import argparse
import itertools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .generator.programs import generate
from .generator.unit import BIASES
from .harness import hardware
from .harness.fixes import patch
from .harness.linter import Linter
from .harness.model import Model, build_folder
from .harness.program import INCLUDE, OracleError, Program, find_programs
from .harness.runs import Observation, setups_for
from .harness.shrinking import shrink
from .harness.summary import Case, describe_groups, table, telling_feature
from .harness.trials import Trial
from .harness.verdicts import Verdict

GENERATED = re.compile(rf"({'|'.join(BIASES)})-(\d+)")
BATCH = 25


@dataclass(frozen=True)
class Seed:
    number: int
    bias: str


def select(words: Sequence[str], bias: str) -> list[Program | Seed]:
    chosen: list[Program | Seed] = []
    for word in words:
        if match := re.fullmatch(r"(\d+)(?:-(\d+))?", word):
            chosen += [Seed(n, bias) for n in range(int(match[1]), int(match[2] or match[1]) + 1)]
        elif match := GENERATED.fullmatch(word):
            chosen.append(Seed(int(match[2]), match[1]))
        else:
            chosen += find_programs(Path(word))
    if not chosen:
        raise OracleError(f"no program in {' '.join(words)}")
    return chosen


def materialise(choice: Program | Seed) -> Program:
    return generate(choice.number, choice.bias)[0] if isinstance(choice, Seed) else choice


def judge_batch(trial: Trial, batch: Sequence[Program | Seed]) -> list[tuple[Program, Verdict]]:
    programs = [materialise(each) for each in batch]
    verdicts = trial.judge(programs)
    for each in verdicts:
        each.seen = Observation()
    return list(zip(programs, verdicts))


def judge_all(
    trial: Trial, chosen: Sequence[Program | Seed], jobs: int
) -> Iterator[tuple[Program, Verdict]]:
    size = min(BATCH, -(-len(chosen) // jobs))
    batches = [chosen[start:][:size] for start in range(0, len(chosen), size)]
    with ProcessPoolExecutor(jobs) as pool:
        for done, results in enumerate(pool.map(partial(judge_batch, trial), batches)):
            if sys.stderr.isatty():
                print(f"\r{done * size + len(results)} of {len(chosen)}", end="\r", file=sys.stderr)
            yield from results


def shrink_case(trial: Trial, case: Case) -> Case:
    match = GENERATED.fullmatch(case.program.name) if case.program.features else None
    regenerate = partial(generate, int(match[2]), match[1]) if match else None
    return Case(*shrink(trial, case.program, case.failure, regenerate))


def save(case: Case, origin: str, folder: Path) -> Path:
    """Writes a folder that the oracle and the linter can be run on."""
    failure = case.failure
    target = case.program.write(
        folder / f"{failure.check.removeprefix('xfer-').replace(' ', '-')}-{Path(origin).stem}"
    )
    (target / "failure.txt").write_text(
        f"{failure.check}: {failure.symptom}\nshrunk from {origin}\n"
        f"features: {' '.join(sorted(case.program.features))}\n{failure.detail}\n"
    )
    if "vendor::" in case.program.listing():
        (target / "vendor.h").write_text((INCLUDE / "vendor.h").read_text())
    return target


def shrink_kinds(
    trial: Trial, cases: list[Case], everyone: list[Program], options: argparse.Namespace
) -> None:
    """Shrinks the smallest failure, sets aside those that have its telling feature, and goes on."""
    cases = sorted(cases, key=lambda case: len(case.program.listing()))
    shrunk_so_far: list[tuple[str, str]] = []
    while cases and len(shrunk_so_far) < options.shrink:
        # The symptom that has had the fewest turns goes next, so that rare ones get theirs.
        case = min(cases, key=lambda each: shrunk_so_far.count(each.failure.signature))
        shrunk_so_far.append(case.failure.signature)
        small = shrink_case(trial, case)
        similar = [each for each in cases if each.failure.signature == case.failure.signature]
        feature = telling_feature(small.program, [each.program for each in similar], everyone)
        alike = [
            each
            for each in similar
            if each.program is case.program or feature in each.program.features
        ]
        cases = [each for each in cases if each not in alike]
        count = len({each.program.name for each in alike})
        print(
            f"\n{count} × {case.failure.check}: {case.failure.symptom}, "
            f"with {feature or 'no feature'}\n"
            f"    {save(small, case.program.name, options.out)}",
            flush=True,
        )
    if cases:
        print(f"\n{len({each.program.name for each in cases})} programs fit none of these kinds")


def run_judge(trial: Trial, options: argparse.Namespace) -> bool:
    results = list(judge_all(trial, select(options.programs, options.bias), options.jobs))
    everyone = [program for program, _ in results]
    cases = [Case(program, each) for program, verdict in results for each in verdict.failures]
    unusable = [(program, verdict.unusable) for program, verdict in results if verdict.unusable]
    print(table([verdict for _, verdict in results], trial.of_fixes))
    if cases:
        print(describe_groups(cases, everyone))
    for program, reason in unusable:
        print(f"\n{program.name} proves nothing: {reason}")
    failing = len({case.program.name for case in cases})
    print(f"\n{len(results)} programs: {failing} fail, {len(unusable)} prove nothing", flush=True)
    if options.shrink:
        shrink_kinds(trial, cases, everyone, options)
    return not cases and not unusable


def run_show(trial: Trial, options: argparse.Namespace) -> bool:
    for program in map(materialise, select(options.programs, options.bias)):
        if options.write:
            print(program.write(options.write / Path(program.name).stem))
            continue
        print(program.listing(numbered=True))
        seen = trial.model.observe(program, setups_for(program))
        print(f"\n{len(seen.runs)} runs" + (f": {seen.invalidity()}" if seen.invalidity() else ""))
        for line, setup in {str(f): s for f, s in reversed(seen.faults().items())}.items():
            print(f"fault: {line} ({setup})")
        for finding in trial.linter.lint([program])[0].findings:
            print(f"warning: {finding}")
        if trial.of_fixes:
            print(patch(program, trial.linter.fix(program)[0]), end="")
        for failure in trial.judge([program])[0].failures:
            print(f"FAILURE: {failure.symptom}: {failure.detail.splitlines()[0]}")
    return True


def run_shrink(trial: Trial, options: argparse.Namespace) -> bool:
    for program in map(materialise, select(options.programs, options.bias)):
        [verdict] = trial.judge([program])
        if not verdict.failures:
            raise OracleError(
                f"{program.name} does not fail"
                + (f": {verdict.unusable}" if verdict.unusable else "")
            )
        for failure in {each.check: each for each in reversed(verdict.failures)}.values():
            small = shrink_case(trial, Case(program, failure))
            print(small.program.listing(numbered=True))
            print(f"\n{failure.symptom}: {small.failure.detail}")
            print(f"saved in {save(small, program.name, options.out)}\n", flush=True)
    return True


def parse_options(build: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "oracle", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    verbs = parser.add_subparsers(dest="verb", required=True)
    for name, purpose in {
        "warnings": "check that a run witnesses each warning",
        "fixes": "check that each fixed program does what the original did",
        "show": "print a program with its faults and its warnings",
        "shrink": "make a small test of each failure of a program",
        "pack": "write programs for one real GPU, and a script that runs them",
        "compare": "hold what that script printed against the model",
    }.items():
        verb = verbs.add_parser(name, help=purpose, description=purpose)
        add = verb.add_argument
        add(
            "--work",
            type=Path,
            default=build / "oracle-work",
            metavar="DIR",
            help="where runs are kept (%(default)s)",
        )
        if name in ("pack", "compare"):
            add("folder", type=Path)
            if name == "pack":
                add("--first-seed", type=int, default=0, metavar="SEED")
                add("--count", type=int, default=100, help="how many programs (%(default)s)")
            else:
                add("results", type=Path)
            continue
        add("programs", nargs="+", metavar="PROGRAM")
        add(
            "--linter",
            type=Path,
            default=build / "bin" / "xfer-tidy",
            metavar="FILE",
            help="(%(default)s)",
        )
        add("--checks", default="xfer-*", metavar="GLOBS", help="as for the linter (%(default)s)")
        add("--bias", choices=BIASES, help="what seeds stand for (mixed, or for fixes: fixes)")
        if name in ("show", "shrink"):
            add("--fixes", action="store_true", help="look at fixes, and not at warnings")
        else:
            add("-j", "--jobs", type=int, default=os.cpu_count(), metavar="N")
            add(
                "--shrink", type=int, default=0, metavar="N", help="shrink up to N kinds of failure"
            )
        if name == "show":
            add("--write", type=Path, metavar="DIR", help="only write the programs there")
        else:
            add("--out", type=Path, metavar="DIR", help="where shrunk programs go (WORK/shrunk)")
    return parser.parse_args()


def run(options: argparse.Namespace) -> bool:
    work = options.work.resolve()
    model = Model(work)
    if options.verb == "pack":
        programs = (generate(seed, "one-gpu")[0] for seed in itertools.count(options.first_seed))
        hardware.pack(model, programs, options.count, options.folder)
        return True
    if options.verb == "compare":
        return hardware.compare(model, options.folder, options.results)
    of_fixes = options.verb == "fixes" or getattr(options, "fixes", False)
    options.bias = options.bias or ("fixes" if of_fixes else "mixed")
    options.out = getattr(options, "out", None) or work / "shrunk"
    trial = Trial(Linter(options.linter, work, options.checks), model, of_fixes)
    return {"show": run_show, "shrink": run_shrink}.get(options.verb, run_judge)(trial, options)


def main() -> int:
    try:
        return 0 if run(parse_options(build_folder())) else 1
    except (OracleError, OSError) as error:
        print(f"oracle: error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
