"""Runs xfer-tidy on programs."""

import json
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .model import digest
from .program import INCLUDE, OracleError, Program, load
from .runs import Line


@dataclass(frozen=True)
class Finding:
    check: str
    message: str
    # The lines on which it stands, those of each call that it blames, and those of its notes.
    place: tuple[Line, ...]
    calls: tuple[tuple[Line, ...], ...]
    notes: frozenset[Line]
    has_fix: bool

    @property
    def named(self) -> frozenset[Line]:
        return self.notes.union(self.place, *self.calls)

    @property
    def gist(self) -> str:
        """The start of the message, without what differs from program to program."""
        text = re.sub(r" of [\d.]+ (?:\w?i?B|bytes?)\b", "", re.split(r", |; ", self.message)[0])
        return re.sub(r"\d+", "N", text)

    def __str__(self) -> str:
        return f"{self.place[0]}: {self.message} [{self.check}]"


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    # What the linter said, if it crashed or did not analyse the program.
    error: str = ""


def read_finding(entry: Mapping[str, Any]) -> Finding:
    def lines(place: Mapping[str, Any]) -> tuple[Line, ...]:
        numbers = range(place["line"], max(place["line"], place["end_line"]) + 1)
        return tuple(f"{Path(place['file']).name}:{number}" for number in numbers)

    return Finding(
        entry["check"],
        entry["message"],
        lines(entry["place"]),
        tuple(lines(call) for call in entry["calls"] if not call["file"].startswith("/")),
        frozenset(lines(note["place"])[0] for note in entry["notes"]),
        bool(entry["fixes"]),
    )


def lay_out(program: Program, root: Path) -> str:
    """Returns the name of a folder in `root` that holds the program. Other runs may share it."""
    folder = root / digest(sorted(program.files.items()))
    folder.mkdir(parents=True, exist_ok=True)
    if missing := [name for name in program.files if not (folder / name).exists()]:
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            written = program.write(Path(scratch))
            for name in missing:
                (written / name).replace(folder / name)
    return folder.name


class Linter:
    def __init__(self, binary: Path, work: Path, checks: str) -> None:
        if not binary.is_file():
            raise OracleError(f"there is no linter at {binary}; build it, or pass --linter")
        self.binary, self.work, self.checks = binary.resolve(), work, checks

    def _run(
        self, root: Path, folders: Sequence[str], options: Sequence[str]
    ) -> list[Report] | str:
        """Lints those folders of `root`, or returns why it could not."""
        (root / ".xfer-tidy").touch()
        command = [
            str(self.binary),
            "--format=json",
            "--quiet",
            "-j1",
            *options,
            f"--cache-dir={self.work / 'lint-cache'}",
            "--cache-size=1GiB",
            *dict.fromkeys(folders),
            "--",
            "-std=c++17",
            f"-I{INCLUDE}",
        ]
        try:
            done = subprocess.run(
                command,
                cwd=root,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=120 + 10 * len(folders),
            )
        except subprocess.TimeoutExpired:
            return "it timed out"
        if done.returncode not in (0, 1):
            return f"exit status {done.returncode}: {done.stderr.strip()[:400]}"
        found: dict[str, list[Finding]] = {folder: [] for folder in folders}
        for entry in json.loads(done.stdout)["findings"]:
            found[Path(entry["place"]["file"]).parts[0]].append(read_finding(entry))
        return [Report(tuple(found[folder])) for folder in folders]

    def _lint_in(self, root: Path, programs: Sequence[Program]) -> list[Report]:
        folders = [lay_out(each, root) for each in programs]
        result = self._run(root, folders, [f"--checks={self.checks}"])
        if isinstance(result, list):
            return result
        if len(programs) == 1:
            return [Report(error=result)]
        half = len(programs) // 2
        return self._lint_in(root, programs[:half]) + self._lint_in(root, programs[half:])

    def lint(self, programs: Sequence[Program], keep: bool = True) -> list[Report]:
        """One run for all, which takes each folder for a program. Kept programs stay at their
        paths, so the linter's cache spares the next run their parse."""
        if keep:
            return self._lint_in(self.work / "programs", programs)
        with tempfile.TemporaryDirectory(dir=self.work) as root:
            return self._lint_in(Path(root), programs)

    def fix(self, program: Program, only: str = "") -> tuple[Program, Report]:
        """Applies all fixes to a copy, or those of one check."""
        checks = f"--checks=-*,{only}" if only else f"--checks={self.checks}"
        with tempfile.TemporaryDirectory(dir=self.work) as root:
            folder = program.write(Path(root, "0"))
            result = self._run(Path(root), [folder.name], [checks, "--fix", "--unsafe-fixes"])
            changed = load(folder).files
        fixed = program.with_files({name: changed[name] for name in program.files})
        return fixed, result[0] if isinstance(result, list) else Report(error=result)
