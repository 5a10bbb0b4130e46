#!/usr/bin/env python3
"""Lints each program of a folder on its own, and holds the findings against its marks.

`// expect: CHECK [IMPACT]` wants a finding, or a note of one, on that line.
`// at most low: CHECK` allows one of low impact. `// flags: ...` gives compiler flags.
"""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MARK = re.compile(r"// (expect|at most low): (xfer-[\w-]+)(?: (high|low))?")
FLAGS = re.compile(r"^// flags: (.*)$", re.MULTILINE)


class Finding(NamedTuple):
    check: str
    impact: str
    lines: list[int]


class Mark(NamedTuple):
    line: int
    is_required: bool
    check: str
    impact: str

    def fits(self, finding: Finding) -> bool:
        return (
            finding.check == self.check
            and self.line in finding.lines
            and self.impact in ("", finding.impact)
        )


def lint(source: Path) -> list[Finding]:
    flags = shlex.split(" ".join(FLAGS.findall(source.read_text())))
    command = ["xfer-tidy", "--format=json", "--exit-zero", *sys.argv[2:], source.name]
    command += ["--", "-std=c++17", *flags]
    report = json.loads(subprocess.check_output(command, cwd=source.parent))
    return [
        Finding(
            each["check"],
            each["impact"],
            [
                told["place"]["line"]
                for told in [each, *each["notes"]]
                if told["place"]["file"] == source.name
            ],
        )
        for each in report["findings"]
    ]


def disagreements(source: Path) -> Iterator[str]:
    marks = [
        Mark(line, kind == "expect", check, impact if kind == "expect" else "low")
        for line, text in enumerate(source.read_text().splitlines(), 1)
        for kind, check, impact in MARK.findall(text)
    ]
    findings = lint(source)
    for mark in marks:
        if mark.is_required and not any(map(mark.fits, findings)):
            yield f"{source}:{mark.line}: missed {mark.check} {mark.impact}"
    for finding in findings:
        if not any(mark.fits(finding) for mark in marks):
            yield f"{source}: unmarked {finding}"


def main() -> None:
    sources = sorted(Path(sys.argv[1]).glob("*.cu"))
    if not sources:
        sys.exit(f"{sys.argv[1]} holds no programs")
    problems = [text for source in sources for text in disagreements(source)]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
