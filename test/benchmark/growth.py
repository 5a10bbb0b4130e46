#!/usr/bin/env python3
"""How much more CPU time and memory xfer-tidy needs for ten times as much of one thing.

The system headers are precompiled first, so that their cost hides nothing, and no other
result comes from the cache. The two sizes take turns, and each figure is the median of the
rounds. The exit status is 1 if a ratio is over --max-ratio.
"""

import argparse
import itertools
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmark import Cost, median, run
from shapes import source

# By exit status, the runs whose cost says nothing. The second is that of `timeout`.
UNFINISHED = {0: "the findings are lost", 124: "timed out"}


@dataclass
class Case:
    title: str
    shape: str
    count: int
    options: tuple[str, ...] = ()


CASES = {
    "switch": Case("cases of a `switch` in a loop", "switch", 200),
    "else-if": Case("arms of an `else if` chain", "else-if", 200),
    "globals": Case("globals beside calls of unknown functions", "globals", 300),
    "shared-callees": Case("functions that share callees in loops", "shared-callees", 50),
    "wrapper-callers": Case("callers of one wrapper", "wrapper-callers", 1000),
    "json": Case("findings of one file, in JSON", "findings", 500, ("--format=json",)),
    "main": Case("the same in one function", "findings-in-main", 200, ("--format=json",)),
    "sarif": Case("findings of one file, in SARIF", "findings", 500, ("--format=sarif",)),
    "text": Case("the same as text", "findings", 500),
    "nolint": Case("findings with `NOLINT` comments", "suppressed", 1000),
    "fixes": Case("fixes in one file", "findings", 500, ("--fix", "--unsafe-fixes")),
    "diff": Case("the same as a patch", "findings", 500, ("--diff", "--unsafe-fixes")),
    "export": Case("the same exported", "findings", 500, ("--export-fixes=-", "--unsafe-fixes")),
}


class Linter:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch, self.runs = args, scratch, itertools.count()

    def lint(self, case: Case, count: int) -> Cost:
        # The cache knows a source by its name.
        file = self.scratch / f"{next(self.runs)}.cu"
        file.write_text(source(case.shape, count))
        cost = run(["timeout", str(self.args.timeout), self.args.xfer_tidy,
                    f"--cache-dir={self.scratch}/cache", *case.options, file, "--"])
        if cost.status not in (1, *UNFINISHED):
            sys.exit(f"xfer-tidy failed:\n{cost.errors}")
        return cost

    def print_row(self, case: Case) -> bool:
        """Returns whether both ratios are within the bound."""
        count = max(round(case.count * self.args.scale), 2)
        print(f"| {case.title} | {count:,} ", end="", flush=True)
        rounds = []
        for _ in range(self.args.rounds):
            rounds.append([self.lint(case, count), self.lint(case, 10 * count)])
            for cost in rounds[-1]:
                if cost.status in UNFINISHED:
                    print(f"| | {UNFINISHED[cost.status]} | | | | |")
                    return False
        small, large = map(median, zip(*rounds))
        time, memory = large.cpu / small.cpu, large.peak_mib / small.peak_mib
        print(f"| {small.cpu:.2f} s | {large.cpu:.2f} s | {time:.1f}× "
              f"| {small.peak_mib:.0f} MiB | {large.peak_mib:.0f} MiB | {memory:.1f}× |")
        return bool(max(time, memory) <= self.args.max_ratio)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of: {', '.join(CASES)}")
    parser.add_argument("--xfer-tidy", default=Path(__file__).parents[2] / "build/bin/xfer-tidy")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every N")
    parser.add_argument("--timeout", type=int, default=120, help="in seconds, for one run")
    parser.add_argument("--max-ratio", type=float, default=15)
    args = parser.parse_args()
    if unknown := [name for name in args.cases if name not in CASES]:
        parser.error(f"'{unknown[0]}' is not one of: {', '.join(CASES)}")

    print("| Input | N | CPU time | For 10 N | Ratio | Memory | For 10 N | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(prefix="xfer-benchmark-") as scratch:
        linter = Linter(args, Path(scratch))
        linter.lint(CASES["json"], 1)
        met = [linter.print_row(CASES[name]) for name in args.cases or CASES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
