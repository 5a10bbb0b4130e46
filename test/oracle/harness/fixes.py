"""Judges fixes: a fixed program must do what the original did."""

import difflib
from collections import Counter

from .linter import Linter
from .model import Model
from .program import Program
from .runs import RACE_CHECKS, WRONG_RESULT_CHECKS, Observation, Run, setups_for
from .verdicts import Failure, Verdict, linter_failure


def wrong_results(run: Run) -> Counter[tuple[str, str]]:
    """How many lines cause each sort of fault. The lines themselves move with a fix."""
    causes = {(f.check, f.detail, f.cause) for f in run.faults if f.check in WRONG_RESULT_CHECKS}
    return Counter((check, detail) for check, detail, _ in causes)


def races(run: Run) -> bool:
    return any(fault.check in RACE_CHECKS for fault in run.faults)


def difference(before: Run, after: Run, repeatable: bool) -> tuple[str, str] | None:
    """A symptom and its evidence, if the second run is worse than the first.

    Both are lenient runs, in which a misuse does what was meant. So a fix that removes a misuse
    changes no output.
    """
    if not after.status.isdigit():
        return f"a {after.status}", ""
    for fault in after.faults:
        if fault.check == "invalid":
            return fault.detail, str(fault)
    for check, detail in wrong_results(after) - wrong_results(before):
        # A race that was there already may take in one more access.
        if check in RACE_CHECKS and races(before):
            continue
        example = next(f for f in after.faults if (f.check, f.detail) == (check, detail))
        return f"a new {check}", str(example)
    if after.status != before.status:
        return "another exit status", f"{before.status} became {after.status}"
    if repeatable and after.output != before.output:
        return "another output", f"{before.output!r} became {after.output!r}"
    if before.status == "0" and after.leaks > before.leaks:
        return "a leak", f"{before.leaks} blocks became {after.leaks}"
    return None


def first_difference(before: Observation, after: Observation) -> tuple[str, str] | None:
    if after.error:
        return after.error.split(":")[0], after.error
    outputs = {(run.setup.arguments, run.setup.machine, run.output) for run in before.runs}
    variants = Counter(key[:2] for key in outputs)
    for old, new in zip(before.runs, after.runs):
        # What a racing or broken run does, a fix may change.
        if old.invalidity():
            continue
        repeatable = not races(old) and variants[old.setup.arguments, old.setup.machine] == 1
        if found := difference(old, new, repeatable):
            suffix = " with no GPU" if old.setup.machine == "no-gpu" else ""
            return found[0] + suffix, f"{old.setup}: {found[1] or found[0]}"
    return None


def patch(before: Program, after: Program) -> str:
    return "".join(
        line
        for name, text in before.files.items()
        for line in difflib.unified_diff(
            text.splitlines(True), after.files[name].splitlines(True), name, name, n=1
        )
    )


def judge_fixes(
    program: Program, linter: Linter, model: Model, only: str = "", keep: bool = True
) -> Verdict:
    fixed, report = linter.fix(program, only)
    if report.error:
        return linter_failure(report.error)
    if fixed.files == program.files:
        return Verdict()
    setups = setups_for(program, also_on=["no-gpu"])
    before = model.observe(program, setups, keep)
    with_gpu = Observation(
        tuple(r for r in before.runs if r.setup.machine != "no-gpu"), error=before.error
    )
    if reason := with_gpu.invalidity():
        return Verdict(unusable=reason)

    checks = [only] if only else sorted({each.check for each in report.findings if each.has_fix})
    verdict = Verdict(
        seen=before, tally=Counter((check, "fixed") for check in [*checks, "any check"])
    )
    found = first_difference(before, model.observe(fixed, setups, keep))
    if not found:
        return verdict
    if len(checks) > 1:
        for check in checks:
            verdict.failures += judge_fixes(program, linter, model, check, keep).failures
    if not verdict.failures:
        blamed = checks[0] if len(checks) == 1 else "several checks"
        verdict.failures = [
            Failure(blamed, found[0], "its fix", f"{found[1]}\n{patch(program, fixed)}")
        ]
    verdict.tally.update(
        (check, "broken") for check in {"any check", *(f.check for f in verdict.failures)}
    )
    return verdict
