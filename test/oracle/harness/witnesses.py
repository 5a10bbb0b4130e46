"""Judges warnings: each must be witnessed by a fault in a run."""

import re
from collections.abc import Iterable

from .linter import Finding, Report
from .program import Program, nesting
from .runs import MODELLED_CHECKS, RACE_CHECKS, Fault, Line, Observation
from .verdicts import Failure, Verdict, linter_failure

KIB = 1024
VARIABLE = re.compile(r"\s*(?!return\b|delete\b)(?:static )?[\w:]+(?:<.*>)? [*&]?\w+ ?[;\[({=]")


def is_due(fault: Fault) -> bool:
    """Whether a fault is beyond the thresholds in the checks' pages. A warning below them is
    still true, but the linter need not give it."""
    return {
        "xfer-alloc-in-loop": fault.times >= 3,
        "xfer-async-pageable": fault.size > 64 * KIB,
        "xfer-host-staged-copy": fault.size > 64,
        "xfer-register-untouched": fault.size >= KIB * KIB,
        "xfer-small-copies-in-loop": fault.size <= 4 * KIB and fault.times >= 16,
    }.get(fault.check, True)


def touches(fault: Fault, lines: Iterable[Line]) -> bool:
    return not fault.lines.isdisjoint(lines)


def text_at(program: Program, line: Line) -> str:
    name, _, number = line.rpartition(":")
    return program.files[name].splitlines()[int(number) - 1]


def life_of_variable(program: Program, line: Line) -> list[Line]:
    """For a variable's declaration, the lines at which its destructor may run.

    A warning about an object stands where it is declared, and a stack shows where its block ends.
    """
    if not VARIABLE.match(text_at(program, line)):
        return []
    name, _, start = line.rpartition(":")
    depth, skipped = nesting(text_at(program, line)), int(start)
    for number, text in enumerate(program.files[name].splitlines()[skipped:], skipped + 1):
        if depth == 0 and text.lstrip().startswith("}"):
            return [f"{name}:{number}"]
        depth += nesting(text)
    return []


def place_of(program: Program, finding: Finding) -> list[Line]:
    return [*finding.place, *life_of_variable(program, finding.place[0])]


def shows_both_sides(finding: Finding, fault: Fault) -> bool:
    """A warning of a race must name the pair that races, and not just one of the two."""
    if fault.check not in RACE_CHECKS or not finding.notes:
        return True
    first, second = set(fault.stacks[0]), set(fault.stacks[1])
    others = fault.lines - first - second
    # A copy that outlives its memory is shown with the launch that runs it.
    if "captured" in finding.message:
        return not first.isdisjoint(finding.named) and not others.isdisjoint(finding.named)
    sides = [first - second or first, second - first or second]
    # A warning that stands on an event call may name that in place of an operation.
    missing = sum(side.isdisjoint(finding.named) for side in sides)
    return missing <= (not others.isdisjoint(finding.place))


def witnesses(program: Program, finding: Finding, faults: Iterable[Fault]) -> list[Fault]:
    """The faults that happen at a call which the warning blames, by way of the warning's line."""
    place = place_of(program, finding)
    # The model sees no allocation of an array on the stack or in a global.
    array = re.match(r"\s*(static )?\w+ \w+\[.*;", text_at(program, finding.place[0]))
    return [
        fault
        for fault in faults
        if (touches(fault, place) or (array and finding.calls and () in fault.stacks))
        and (not finding.calls or any(touches(fault, call) for call in finding.calls))
        and shows_both_sides(finding, fault)
    ]


def symptom_of(program: Program, finding: Finding, faults: list[Fault], seen: Observation) -> str:
    calls = [line for call in finding.calls for line in call]
    if seen.reached.isdisjoint(calls or finding.place):
        return "no input runs the call"
    if any(
        touches(f, place_of(program, finding)) and not shows_both_sides(finding, f) for f in faults
    ):
        return "the line races, but not with what the notes show"
    if any(touches(fault, calls) for fault in faults):
        return "the call is at fault, but never by way of this line"
    return "the call runs, and is never at fault"


def judge_warnings(program: Program, report: Report, seen: Observation) -> Verdict:
    if reason := seen.invalidity():
        return Verdict(unusable=reason)
    if report.error:
        return linter_failure(report.error)
    verdict, all_faults = Verdict(seen=seen), seen.faults()
    found: set[tuple[str, Line]] = set()
    for finding in report.findings:
        if finding.check not in MODELLED_CHECKS:
            verdict.tally[finding.check, "unjudged"] += 1
            continue
        faults = [each for each in all_faults if each.check == finding.check]
        if proof := witnesses(program, finding, faults):
            verdict.tally[finding.check, "witnessed"] += 1
            proof += [each for each in faults if each.cause in finding.named]
            found |= {(each.check, each.cause) for each in proof}
        elif finding.message.startswith("each call "):
            # It speaks of callers that no program has.
            verdict.tally[finding.check, "unjudged"] += 1
        else:
            verdict.tally[finding.check, "false"] += 1
            symptom = symptom_of(program, finding, faults, seen)
            verdict.failures.append(Failure(finding.check, symptom, finding.gist, str(finding)))

    # A fault counts once for each line that causes it. One that needs a failed call is not due.
    due = {
        (fault.check, fault.cause)
        for fault, setup in all_faults.items()
        if is_due(fault) and setup.machine == "two-gpus"
    }
    repeated = {cause for check, cause in due if check == "xfer-alloc-in-loop"}
    due -= {("xfer-pin-for-one-copy", cause) for cause in repeated}
    verdict.tally.update((check, "faults") for check, _ in due)
    verdict.tally.update((check, "found") for check, _ in due & found)
    return verdict
