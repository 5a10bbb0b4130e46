"""The real trace library, in a program that runs on a fake CUPTI."""

import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import HERE, PROGRAM, Case, marked_findings

TRACED = os.environ["FAKE_PROGRAM"]
CUPTI = os.environ["FAKE_CUPTI"]
SITES = {
    "pageable": "async-pageable",
    "pinned": "async-pageable",
    "many": "async-pageable",
    "threads": "alloc-in-loop",
}


class Tracing(Case):
    def arguments(self, *rest):
        sites = marked_findings(HERE / "fakes/FakeProgram.cpp", SITES)
        findings = self.write_findings(*sites)
        return ["trace", findings, "--no-projection", "--cupti", CUPTI, *rest]

    def trace(self, *rest, **environment):
        report = self.report(*self.arguments(*rest), **environment)
        return report, {e["fingerprint"]: e["trace"] for e in report["findings"]}

    def test_threads_children_and_inlined_wrappers(self):
        report, sites = self.trace("--", "sh", "-c", '"$0" & "$0"; wait', TRACED)
        self.assertEqual((report["status"], report["problems"]), (1, []))
        self.assertEqual(
            {name: (s["status"], s["calls"], s["bytes"]) for name, s in sites.items()},
            {
                "pageable": ("confirmed", 6, 6 << 20),
                "pinned": ("refuted", 2, 2 << 20),
                "many": ("not reached", 0, 0),
                "threads": ("confirmed", 400, 400 * 4096),
            },
        )
        self.assertAlmostEqual(sites["pageable"]["device_seconds"], 6e-6)
        self.assertGreater(sites["threads"]["release_seconds"], 0)

    def test_the_wait_for_a_kernel_is_not_the_cost_of_the_call(self):
        sites = marked_findings(HERE / "fakes/FakeProgram.cpp", {"behind": "async-pageable"})
        line = ["--no-projection", "--cupti", CUPTI, "--", TRACED, "kernel"]
        seen = self.report("trace", self.write_findings(*sites), *line)["findings"][0]["trace"]
        self.assertGreaterEqual(seen["wait_seconds"], 0.05)
        self.assertAlmostEqual(seen["own_seconds"] + seen["wait_seconds"], seen["seconds"], 4)

    def test_without_findings_or_debug_information_it_names_the_function(self):
        program = shutil.copy(TRACED, self.directory)
        subprocess.run(["strip", "--strip-debug", program], check=True)
        report = self.report("trace", "--no-projection", "--cupti", CUPTI, "--", program, "many")
        self.assertEqual((report["status"], report["findings"]), (0, []))
        first = report["run"]["unflagged"][0]
        self.assertRegex(first["function"], "^fake::upload")
        self.assertEqual((first["library"], first["line"]), ("libfake-cupti.so", None))
        self.assertEqual(first["pattern"], "xfer-async-pageable")

    def test_two_traces_are_compared(self):
        self.trace("--save", "old.json", "--", TRACED, "many")
        report, _ = self.trace("--against", "old.json", "--", TRACED)
        best = report["run"]["against"]["changes"][0]
        self.assertEqual((best["before"]["calls"], best["after"]["calls"]), (10_000_004, 4))
        result = self.run_program(*self.arguments("--against", "absent.json", "--", TRACED))
        self.assert_refused(result, "absent.json")

    def test_cupti_is_that_of_the_nvcc_behind_a_script(self):
        toolkit = self.directory / "a toolkit"
        (toolkit / "lib64").mkdir(parents=True)
        (toolkit / "lib64/libcupti.so").symlink_to(CUPTI)
        script = self.directory / "nvcc"
        script.write_text(f"#!/bin/sh\necho '#$ _HERE_={toolkit}/bin' >&2\n")
        script.chmod(0o755)
        findings = self.write_findings(*marked_findings(HERE / "fakes/FakeProgram.cpp", SITES))
        report = self.report("trace", findings, "--no-projection", "--nvcc", script, "--", TRACED)
        self.assertEqual((report["status"], report["problems"]), (1, []))

    def test_a_saved_trace_gives_the_same_report(self):
        first, _ = self.trace("--save", "saved.json", "--", TRACED)
        second, _ = self.trace("--load", "saved.json")
        self.assertEqual(first, second)

    def test_output_passes_through_and_the_status_is_reported(self):
        script = 'cat; echo err >&2; "$0"; exit 7'
        line = self.arguments("--", "sh", "-c", script, TRACED)
        result = self.run_program(*line, stdin="out\n")
        self.assertRegex(result.stdout, r"(?s)\Aout\n.*exited with status 7.*confirmed")
        self.assertRegex(result.stderr, r"\Aerr\n")
        self.assertEqual(result.returncode, 2)

    def test_a_limit_on_the_size_of_files_does_not_kill_the_program(self):
        report, _ = self.trace("--", "bash", "-c", 'ulimit -f 1; exec "$0"', TRACED)
        self.assertEqual((report["status"], report["run"].get("signal")), (2, None))
        self.assertIn("File too large", report["stderr"])

    def test_a_crash_keeps_the_calls(self):
        report, sites = self.trace("--", TRACED, "crash")
        self.assertEqual((report["status"], report["run"]["signal"]), (2, 9))
        self.assertEqual(sites["pageable"]["calls"], 3)

    def test_signals_reach_the_program(self):
        line = [PROGRAM, *self.arguments("--", TRACED, "wait")]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(line, **pipes) as tracer:
            self.assertEqual(tracer.stdout.readline(), "ready\n")
            tracer.send_signal(signal.SIGTERM)
            self.assertIn("killed by signal 15", tracer.communicate()[0])

    def test_memory_does_not_grow_with_the_calls(self):
        result = self.run_program(*self.arguments("--", TRACED, "many"))
        self.assertLess(int(re.match(r"grew by (\d+)", result.stdout)[1]), 4096)
        self.assertIn("10000000 calls, 9.54 TiB", result.stdout)

    def test_no_debug_information(self):
        stripped = shutil.copy(TRACED, self.directory)
        subprocess.run(["strip", stripped], check=True)
        report, sites = self.trace("--", stripped)
        self.assertIn("build it with -g", report["stderr"])
        self.assertEqual({site["status"] for site in sites.values()}, {"not judged"})

    def test_what_keeps_a_trace_from_starting(self):
        line = self.arguments("--", TRACED)
        for variable in ("FAKE_PROFILER", "CUDA_INJECTION64_PATH"):
            result = self.run_program(*line, **{variable: "other.so"})
            self.assert_refused(result, "another profiler is attached")
        for cupti, reason in (("absent.so", "no CUPTI"), (__file__, "cannot load")):
            swapped = [cupti if word == CUPTI else word for word in line]
            self.assert_refused(self.run_program(*swapped), reason)
        for program, reason in (("./absent", "no such"), ("true", "did not start CUDA")):
            self.assert_refused(self.run_program(*self.arguments("--", program)), reason)

    def test_an_installed_copy_finds_its_library(self):
        rules = Path(PROGRAM).parent.parent / "runtime-verify"
        install = ["cmake", "--install", rules, "--prefix", self.directory]
        subprocess.run(install, check=True, capture_output=True)
        line = self.arguments("--", "printenv", "CUDA_INJECTION64_PATH")
        result = self.run_program(*line, program=self.directory / "bin/runtime-verify")
        library = Path(result.stdout.splitlines()[0])
        self.assertTrue(library.is_relative_to(self.directory.resolve()), library)


if __name__ == "__main__":
    unittest.main()
