"""What came of holding the linter against one program."""

from collections import Counter
from dataclasses import dataclass, field

from .runs import Observation


@dataclass(frozen=True)
class Failure:
    check: str
    # What is wrong, in words that many programs share. Shrinking keeps it and the check.
    symptom: str
    # What the linter said or did, again in shared words.
    gist: str
    # The evidence in this program.
    detail: str

    @property
    def signature(self) -> tuple[str, str]:
        return self.check, self.symptom


@dataclass
class Verdict:
    failures: list[Failure] = field(default_factory=list)
    # Counts by check and column of the summary.
    tally: Counter[tuple[str, str]] = field(default_factory=Counter)
    # Why the program proves nothing: it does not build, or has a bug that no check is about.
    unusable: str = ""
    # The runs of the program as it was given.
    seen: Observation = Observation()


def linter_failure(error: str) -> Verdict:
    return Verdict([Failure("xfer-tidy", "the linter fails", error.split(":")[0], error)])
