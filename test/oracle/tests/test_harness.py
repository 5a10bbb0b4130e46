"""The judges tell true from false, the generator's programs run, and the shrinker shrinks."""

import re
import unittest
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..generator.programs import generate
from ..generator.unit import BIASES
from ..harness.fixes import first_difference
from ..harness.linter import Finding, Linter, Report
from ..harness.program import Program
from ..harness.runs import setups_for
from ..harness.shrinking import shrink
from ..harness.trials import Trial
from ..harness.verdicts import Verdict
from ..harness.witnesses import judge_warnings
from .workbench import model

WRAPPER = Program(
    "test",
    {
        "main.cu": """\
void release(void *p) { cudaFree(p); }
int main(int argc, char **) {
  int *d, *h;
  cudaMalloc(&d, 4), cudaMallocHost(&h, 4);
  release(d);
  if (argc > 1)
    release(h);
  if (argc > 5)
    cudaFreeHost(h);
  cudaFree(nullptr);
}
"""
    },
)


def finding(line: int, call: int, check: str = "xfer-mismatched-free") -> Finding:
    return Finding(
        check, "a message", (f"main.cu:{line}",), ((f"main.cu:{call}",),), frozenset(), False
    )


def judged(*findings: Finding) -> Verdict:
    return judge_warnings(WRAPPER, Report(findings), model().observe(WRAPPER, setups_for(WRAPPER)))


class Warnings(unittest.TestCase):
    def test_a_warning_may_stand_on_the_call_or_on_its_caller(self) -> None:
        verdict = judged(finding(1, 1), finding(7, 1))
        self.assertEqual(verdict.failures, [])
        self.assertEqual(
            {column: n for (_, column), n in verdict.tally.items()},
            {"witnessed": 2, "faults": 1, "found": 1},
        )

    def test_false_warnings_are_told_apart(self) -> None:
        verdict = judged(
            finding(5, 1), finding(9, 9), finding(10, 10), finding(7, 1, "xfer-wrong-size")
        )
        self.assertEqual(
            [each.symptom for each in verdict.failures],
            [
                "the call is at fault, but never by way of this line",
                "no input runs the call",
                "the call runs, and is never at fault",
                "the call runs, and is never at fault",
            ],
        )
        self.assertEqual(verdict.tally["xfer-mismatched-free", "found"], 0)

    def test_a_race_needs_the_right_partner(self) -> None:
        program = Program(
            "test",
            {
                "main.cu": """\
int main() {
  int *d, *h;
  cudaMalloc(&d, 8), cudaMallocHost(&h, 8);
  cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost);
  cudaMemcpyAsync(h + 1, d, 4, cudaMemcpyDeviceToHost);
  return h[1] == 9;
}
"""
            },
        )
        seen = model().observe(program, setups_for(program))
        for partner, failures in (5, 0), (4, 1):
            race = replace(
                finding(6, 6, "xfer-use-in-flight"), notes=frozenset({f"main.cu:{partner}"})
            )
            self.assertEqual(len(judge_warnings(program, Report((race,)), seen).failures), failures)

    def test_a_warning_may_stand_on_an_object_whose_end_is_at_fault(self) -> None:
        text = """\
int main() {
  int *h;
  cudaMallocHost(&h, 4);
  std::shared_ptr<int> owner(h, [](int *p) {
    cudaFree(p);
  });
  owner.get();
}
"""
        program = Program("test", {"main.cu": text})
        seen = model().observe(program, setups_for(program))
        for line, failures in (4, 0), (7, 1):
            verdict = judge_warnings(program, Report((finding(line, 5),)), seen)
            self.assertEqual(len(verdict.failures), failures)

    def test_a_check_that_the_model_lacks_is_unjudged(self) -> None:
        verdict = judged(finding(7, 1, "xfer-needless-wait"))
        self.assertEqual([key[1] for key in verdict.tally if "needless" in key[0]], ["unjudged"])


class Fixes(unittest.TestCase):
    ORIGINAL = """\
int main() {
  int *d, *h = (int *)calloc(1, 4), gpus;
  if (cudaGetDeviceCount(&gpus)) return *h;
  cudaMalloc(&d, 4);
  cudaMemcpyAsync(d, h, 4, cudaMemcpyHostToDevice);
  /* wait */ *h = 1;
  cudaMemcpy(&gpus, d, 4, cudaMemcpyDeviceToHost);
  printf("%d", gpus);
  cudaFreeHost(d);
  free(h);
}
"""

    def symptom(self, *edits: tuple[str, str]) -> str | None:
        text = self.ORIGINAL
        for old, new in edits:
            self.assertIn(old, text)
            text = text.replace(old, new)
        before, after = (Program("test", {"main.cu": each}) for each in (self.ORIGINAL, text))
        setups = setups_for(before, ["no-gpu"])
        found = first_difference(model().observe(before, setups), model().observe(after, setups))
        return found[0] if found else None

    def test_removing_a_misuse_changes_nothing(self) -> None:
        self.assertIsNone(self.symptom(("cudaFreeHost(d)", "cudaFree(d)")))

    def test_each_way_to_break_a_program(self) -> None:
        pin = ("cudaMalloc(&d, 4);", "cudaMalloc(&d, 4); free(h); cudaMallocHost(&h, 4);")
        unpin, wait = ("  free(h);\n", "  cudaFreeHost(h);\n"), (
            "/* wait */",
            "cudaDeviceSynchronize();",
        )
        self.assertEqual(self.symptom(pin, unpin), "a new xfer-use-in-flight")
        self.assertEqual(self.symptom(pin, wait), "a new xfer-mismatched-free")
        self.assertEqual(self.symptom(pin, unpin, wait), "another output")
        self.assertEqual(self.symptom(("cudaFreeHost(d);", "")), "a leak")
        self.assertEqual(self.symptom(("free(h)", "free(g)")), "it does not compile")
        self.assertEqual(
            self.symptom(("  if (", "  if (cudaFree(0)) return 3;\n  if (")),
            "another exit status with no GPU",
        )


class Generator(unittest.TestCase):
    def test_programs_run_and_sound_ones_have_one_result(self) -> None:
        for bias in BIASES:
            for seed in range(8):
                program = generate(seed, bias)[0]
                with self.subTest(program.name):
                    seen = model().observe(program, setups_for(program))
                    self.assertIsNone(seen.invalidity())
                    if not any(run.has("unpredictable") for run in seen.runs):
                        results = {
                            (r.setup.arguments, r.setup.machine, r.output) for r in seen.runs
                        }
                        self.assertEqual(len(results), len({each[:2] for each in results}))

    def test_any_choice_can_be_taken_back(self) -> None:
        for seed in range(3):
            program, choices = generate(seed)
            self.assertEqual(generate(seed)[0], program)
            for path in choices:
                self.assertNotIn(path, generate(seed, plain=frozenset({path}))[1])


class SuspiciousLinter(Linter):
    """Takes every cudaFreeHost for a mismatch."""

    def __init__(self) -> None:
        pass

    def lint(self, programs: Sequence[Program], keep: bool = True) -> list[Report]:
        return [
            Report(
                tuple(
                    finding(number, number)
                    for number, line in enumerate(each.files["main.cu"].splitlines(), 1)
                    if "cudaFreeHost(" in line
                )
            )
            for each in programs
        ]


class Shrinker(unittest.TestCase):
    def test_leaves_only_what_the_failure_needs(self) -> None:
        trial = Trial(SuspiciousLinter(), model(), of_fixes=False)
        programs = [generate(seed)[0] for seed in range(40)]
        seed = min(
            (
                n
                for n, each in enumerate(programs)
                if re.search(r"cudaMallocHost\(&host\d", each.files["main.cu"])
                and re.search(r"cudaFreeHost\(host\d\)", each.files["main.cu"])
            ),
            key=lambda n: len(programs[n].listing()),
        )
        [verdict] = trial.judge([programs[seed]])
        small, _ = shrink(
            trial, programs[seed], verdict.failures[0], partial(generate, seed, "mixed")
        )
        self.assertEqual(
            re.findall(r"(cuda\w+)\(", small.listing()), ["cudaMallocHost", "cudaFreeHost"]
        )
