"""Makes a failing program small: first by taking back the generator's choices, then by lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from .program import Program, nesting
from .trials import Trial
from .verdicts import Failure, Verdict

# Writes the program again with these choices plain, and lists the choices that are left.
Regenerate = Callable[[frozenset[str]], tuple[Program, list[str]]]

DEFINITION = re.compile(r"(?:struct (\w+)|#define (\w+)|[^\s}#/][^(=]*?(\w+)(?:\[\w+\])? ?[(;=])")
ACTION = re.compile(
    r"\b(cuda(?!GetLastError)[A-Z]\w+|free|memset)\(|<<<|delete\b[^;]|sum \+=|\] = "
)


class Shrinker:
    def __init__(self, trial: Trial, program: Program, failure: Failure) -> None:
        self.trial, self.program, self.failure = trial, program, failure
        self.verdict = trial.reproduce(program, failure) or Verdict([failure])
        self.rejected: set[str] = set()

    def _adopt(self, candidate: Program, guard: Callable[[Verdict], bool] = lambda _: True) -> bool:
        text = candidate.listing()
        if text in self.rejected:
            return False
        same = candidate.files == self.program.files
        verdict = self.verdict if same else self.trial.reproduce(candidate, self.failure)
        if not verdict or not guard(verdict):
            self.rejected.add(text)
            return False
        self.program, self.verdict = candidate, verdict
        return True

    def by_choices(self, regenerate: Regenerate) -> None:
        """The result is a program that the generator could have written, so it is a valid one."""
        plain: frozenset[str] = frozenset()
        left = regenerate(plain)[1]

        def take_back(paths: list[str]) -> bool:
            nonlocal plain, left
            paths = [each for each in paths if each in left]
            if not paths:
                return False
            candidate, choices = regenerate(plain | set(paths))
            if self._adopt(candidate):
                plain, left = plain | set(paths), choices
                return True
            half = len(paths) // 2
            return half > 0 and (take_back(paths[half:]) | take_back(paths[:half]))

        # Whole statements go first, and with them most other choices.
        for path in sorted(left, key=len):
            if re.search(r"/statement\d+$", path):
                take_back([path])
        while take_back(left):
            pass

    def by_lines(self) -> None:
        """Deletes and unwraps. No call may become dead, where a true warning has no witness."""
        progress = True
        while progress:
            progress = False
            for name in list(self.program.files):
                index = len(self.program.files[name].splitlines())
                while index > 0:
                    index = min(index, len(self.program.files[name].splitlines())) - 1
                    progress |= any(
                        self._try(name, each) for each in edits_at(self.program.files[name], index)
                    )

    def _try(self, name: str, text: str) -> bool:
        candidate = without_unused(self.program.with_files({**self.program.files, name: text}))
        if looks_for_gpu(self.program) and not looks_for_gpu(candidate):
            if "no GPU" in self.failure.symptom:
                return False
            candidate = candidate.with_files(
                {
                    file: each.replace("// machines: no-gpu\n", "")
                    for file, each in candidate.files.items()
                }
            )
        allowed = idle_lines(self.program, self.verdict)
        return self._adopt(candidate, lambda verdict: idle_lines(candidate, verdict) <= allowed)


def looks_for_gpu(program: Program) -> bool:
    return "cudaGetDeviceCount" in program.listing()


def idle_lines(program: Program, verdict: Verdict) -> Counter[str]:
    """The calls and accesses that never run, and the releases of null."""
    null = {f.cause for run in verdict.seen.runs for f in run.faults if f.check == "remark"}
    return Counter(
        line.strip()
        for name, text in program.files.items()
        for number, line in enumerate(text.splitlines(), 1)
        if ACTION.search(line)
        and not line.startswith("#")
        and f"{name}:{number}" not in verdict.seen.reached - null
    )


def end_of_block(lines: list[str], start: int) -> int:
    """The index behind the statement or definition that starts here."""
    depth = 0
    for index in range(start, len(lines)):
        depth += nesting(lines[index])
        if depth <= 0:
            return index + 1
    return len(lines)


def edits_at(text: str, index: int) -> Iterator[str]:
    lines = text.splitlines(True)
    line = lines[index]
    # Definitions go when their last use does.
    if not line.startswith(" ") or line.lstrip().startswith("}"):
        return
    end = end_of_block(lines, index)
    declared = re.match(
        r"\s*(?!return|delete)(?:const )?[\w:]+(?:<.*>)? [*&]?(\w+) ?[;\[({=]", line
    )
    rest = "".join(lines[:index] + lines[end:])
    if not declared or not re.search(rf"\b{declared[1]}\b", rest):
        yield rest
    if end > index + 2:
        inner = [each[2:] if each.startswith("  ") else each for each in lines[index:end][1:-1]]
        yield "".join(lines[:index] + inner + lines[end:])


def without_unused(program: Program) -> Program:
    """Drops the definitions that nothing names, since the linter would judge them on their own."""
    files = {name: text.splitlines(True) for name, text in program.files.items()}
    while True:
        spans: dict[str, list[tuple[str, int, int]]] = {}
        for file, lines in files.items():
            for index, line in enumerate(lines):
                match = DEFINITION.match(re.sub(r"^template <[^>]*> ", "", line))
                if match and (name := match[match.lastindex or 0]) != "main":
                    spans.setdefault(name, []).append((file, index, end_of_block(lines, index)))
        for name, places in spans.items():
            rest = {file: list(lines) for file, lines in files.items()}
            for file, start, end in reversed(places):
                del rest[file][start:end]
            if not any(
                re.search(rf"\b{name}\b", line) for lines in rest.values() for line in lines
            ):
                files = rest
                break
        else:
            return program.with_files({name: "".join(lines) for name, lines in files.items()})


def shrink(
    trial: Trial, program: Program, failure: Failure, regenerate: Regenerate | None
) -> tuple[Program, Failure]:
    """The small program has the features that the failure needs, if it was a generated one."""
    shrinker = Shrinker(trial, program, failure)
    if regenerate:
        shrinker.by_choices(regenerate)
    shrinker.by_lines()
    small = shrinker.program.without_unused_headers()
    verdict = trial.reproduce(small, failure)
    if not verdict:
        small, verdict = shrinker.program, shrinker.verdict
    return small, verdict.failures[0]
