"""The model logs the faults that it should, and answers as a real GPU did."""

import re
import unittest

from ..harness.program import SAMPLES, Program, load
from ..harness.runs import MODELLED_CHECKS, Run, Setup, setups_for
from .workbench import model


def marks(program: Program, word: str) -> set[tuple[str, str]]:
    return {
        (f"xfer-{check}", f"{name}:{number}")
        for name, text in program.files.items()
        for number, line in enumerate(text.splitlines(), 1)
        for check in re.findall(rf" {word}: ([\w-]+)", line)
    }


def run(body: str, *setups: Setup) -> tuple[Run, ...]:
    text = f"int main() {{ int *d = 0, *h = 0; {body} }}\n"
    seen = model().observe(Program("test", {"main.cu": text}), setups, keep=False)
    assert not seen.error, seen.error
    return seen.runs


class Faults(unittest.TestCase):
    def test_logs_the_marked_faults_and_no_others(self) -> None:
        program = load(SAMPLES / "faults.cu")
        seen = model().observe(program, setups_for(program), keep=False)
        self.assertIsNone(seen.invalidity())
        self.assertEqual({check for check, _ in marks(program, "fault")}, set(MODELLED_CHECKS))
        for latest in False, True:
            faults = [
                fault
                for each in seen.runs
                if each.setup.latest == latest
                for fault in each.faults
                if fault.check in MODELLED_CHECKS
            ]
            with self.subTest(latest=latest):
                self.assertEqual({(f.check, f.cause) for f in faults}, marks(program, "fault"))
                on_stacks = {(f.check, line) for f in faults for line in f.lines}
                self.assertEqual(marks(program, "via") - on_stacks, set())


class Behaviour(unittest.TestCase):
    def test_answers_as_the_gpu_did(self) -> None:
        program = load(SAMPLES / "behaviour.cu")
        setups = [Setup(each, "one-gpu", latest=True, strict=True) for each in program.inputs()]
        output = "".join(each.output for each in model().observe(program, setups, keep=False).runs)
        self.maxDiff = None
        self.assertEqual(output, (SAMPLES / "behaviour.txt").read_text())

    def test_schedules_give_a_race_both_results(self) -> None:
        early, late = run(
            """cudaMalloc(&d, 4); cudaMallocHost(&h, 4); *h = 7; cudaMemset(d, 0, 4);
               cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost); printf("%d", *h);""",
            Setup(()),
            Setup((), latest=True),
        )
        self.assertEqual((early.output, late.output), ("0", "7"))

    def test_a_misuse_fails_only_in_a_strict_run(self) -> None:
        runs = run("cudaMallocHost(&h, 4); return cudaFree(h);", Setup(()), Setup((), strict=True))
        self.assertEqual([(each.status, each.leaks) for each in runs], [("0", 0), ("1", 1)])

    def test_without_a_gpu_calls_fail(self) -> None:
        [only] = run("return cudaMalloc(&d, 4);", Setup((), "no-gpu"))
        self.assertEqual(only.status, "100")

    def test_other_bugs_make_a_run_invalid(self) -> None:
        for body, reason in {
            "h = new int; delete h; return *h;": "an access outside",
            "h = new int[2]; h[2] = 0;": "an access outside",
            "cudaMalloc(&d, 4); cudaFree(d); cudaFree(d);": "no live allocation",
            "cudaMalloc(&d, 4); cudaDeviceReset(); cudaMemset(d, 0, 4);": "a transfer outside",
            "cudaMemset(d, 0, 4);": "cudaMemset fails",
            "return *h;": "a crash",
            "volatile bool go = false; while (!go) {}": "a hang",
        }.items():
            with self.subTest(body):
                self.assertIn(reason, run(body, Setup(()))[0].invalidity() or "")

    def test_names_a_function_that_it_lacks(self) -> None:
        program = Program("test", {"main.cu": "int main() { return cudaFreeArray(0); }\n"})
        self.assertIn("cudaFreeArray", model().observe(program, [Setup(())], keep=False).error)
