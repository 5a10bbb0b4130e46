"""The two things that the oracle judges, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass

from .fixes import judge_fixes
from .linter import Linter
from .model import Model
from .program import Program
from .runs import setups_for
from .verdicts import Failure, Verdict
from .witnesses import judge_warnings


@dataclass(frozen=True)
class Trial:
    linter: Linter
    model: Model
    of_fixes: bool

    def judge(self, programs: Sequence[Program]) -> list[Verdict]:
        if self.of_fixes:
            return [judge_fixes(each, self.linter, self.model) for each in programs]
        return [
            judge_warnings(program, report, self.model.observe(program, setups_for(program)))
            for program, report in zip(programs, self.linter.lint(programs))
        ]

    def reproduce(self, program: Program, failure: Failure) -> Verdict | None:
        """The verdict, if the program fails in the same way. Nothing is kept, and nothing is built
        that the linter's answer has ruled out."""
        if self.of_fixes:
            only = failure.check if failure.check.startswith("xfer-") else ""
            only = "" if only == "xfer-tidy" else only
            verdict = judge_fixes(program, self.linter, self.model, only, keep=False)
        else:
            [report] = self.linter.lint([program], keep=False)
            if not report.error and all(each.check != failure.check for each in report.findings):
                return None
            seen = self.model.observe(program, setups_for(program), keep=False)
            verdict = judge_warnings(program, report, seen)
        verdict.failures = [
            each for each in verdict.failures if each.signature == failure.signature
        ]
        return verdict if verdict.failures else None
