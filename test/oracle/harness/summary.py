"""Sums up many verdicts, and sorts their failures into groups."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .program import Program
from .verdicts import Failure, Verdict


@dataclass(frozen=True)
class Case:
    program: Program
    failure: Failure


def table(verdicts: Sequence[Verdict], of_fixes: bool) -> str:
    tally = sum((each.tally for each in verdicts), Counter[tuple[str, str]]())
    checks = sorted({check for check, _ in tally}, key=lambda name: (name == "any check", name))
    columns = (
        ["fixed", "broken"] if of_fixes else ["witnessed", "false", "unjudged", "faults", "found"]
    )
    rows = {check: [tally[check, column] for column in columns] for check in checks}
    if not of_fixes:
        rows["all"] = [sum(row[index] for row in rows.values()) for index in range(len(columns))]
    lines = [f"{'programs' if of_fixes else 'warnings':27}" + "".join(f"{c:>10}" for c in columns)]
    for check, row in rows.items():
        share = f"{row[-1] / row[-2]:6.0%}" if not of_fixes and row[-2] else ""
        lines.append(f"{check:27}" + "".join(f"{count:10}" for count in row) + share)
    return "\n".join(lines)


def surprises(failing: Sequence[Program], everyone: Sequence[Program]) -> dict[str, float]:
    """For each feature, how unlikely it is that so many of the failing programs have it by chance.
    The measure is the logarithm of Chernoff's bound."""
    overall = Counter(feature for each in everyone for feature in each.features)
    result = {}
    for feature, hits in sorted(Counter(f for each in failing for f in each.features).items()):
        rate, share = overall[feature] / len(everyone), hits / len(failing)
        if share > rate:
            misses = (1 - share) * math.log((1 - share) / (1 - rate)) if share < 1 else 0
            result[feature] = len(failing) * (share * math.log(share / rate) + misses)
    return result


def suspects(failing: Sequence[Program], everyone: Sequence[Program]) -> list[tuple[str, int]]:
    """The most surprising features, each explaining programs that the ones before it do not."""
    found = []
    while scores := surprises(failing, everyone):
        best = max(scores, key=scores.__getitem__)
        # Among some hundreds of features, one would reach less by chance.
        if scores[best] < 7:
            break
        found.append((best, sum(best in each.features for each in failing)))
        failing = [each for each in failing if best not in each.features]
    return found


def describe_groups(cases: Sequence[Case], everyone: Sequence[Program]) -> str:
    groups: dict[tuple[str, str, str], dict[str, Case]] = {}
    for case in cases:
        key = (case.failure.check, case.failure.gist, case.failure.symptom)
        groups.setdefault(key, {}).setdefault(case.program.name, case)
    lines = []
    for (check, gist, symptom), members in sorted(
        groups.items(), key=lambda g: (g[0][0], -len(g[1]))
    ):
        by_size = sorted(members.values(), key=lambda case: len(case.program.listing()))
        lines.append(f"\n{len(members)} × {check}: {gist}: {symptom}")
        if likely := suspects([case.program for case in by_size], everyone):
            lines.append(
                "    mostly with: " + ", ".join(f"{name} ({count})" for name, count in likely)
            )
        lines.append("    smallest: " + " ".join(case.program.name for case in by_size[:8]))
        lines.append(textwrap.indent(by_size[0].failure.detail.splitlines()[0], "    "))
    return "\n".join(lines)


def telling_feature(
    shrunk: Program, failing: Sequence[Program], everyone: Sequence[Program]
) -> str:
    """The feature of a shrunk program that best stands for its kind: the one with which a program
    most often fails."""

    def risk(feature: str) -> float:
        hits, all_with = (sum(feature in p.features for p in each) for each in (failing, everyone))
        return hits / (all_with + 1)

    return max(sorted(shrunk.features), key=risk, default="")
