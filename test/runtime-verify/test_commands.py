"""The command line, against scripted pattern programs."""

import json
import os
import pty
import shutil
import subprocess
import unittest

from harness import HERE, PROGRAM, Case, finding

MIB = 1 << 20
COPY = finding("async-pageable", line=7, bytes=MIB, iterations=100)


class Scripted(Case):
    options = ("--nvcc", HERE / "fakes/nvcc")


class Measuring(Scripted):
    def test_reads_standard_input_and_starts_with_the_machine(self):
        result = self.run_program("-", stdin=self.write_findings(COPY).read_text())
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stdout, r"^Machine\n +GPU 0 +Scripted GPU")
        self.assertIn("x4; NARROWER than the card's x16", result.stdout)
        self.assertRegex(result.stdout, r"app.cu:7 .* 8.39 ms +100 × 1 MiB +confirmed")

    def test_exit_status_says_whether_anything_was_confirmed(self):
        pattern = ("--pattern", "xfer-async-pageable", "--bytes")
        self.assertEqual(self.run_program(*pattern, "4").returncode, 0)
        self.assertEqual(self.run_program(*pattern, "4MiB").returncode, 1)
        self.assertEqual(self.run_program(*pattern, "4M", "--exit-zero").returncode, 0)

    def test_equal_patterns_run_once_and_overrides_reach_the_program(self):
        log = self.directory / "log"
        findings = self.write_findings(COPY, finding("async-pageable", line=9))
        report = self.report(findings, "--bytes=2MiB", "--iterations=3", FAKE_LOG=log)
        self.assertRegex(log.read_text(), r"\Aasync-pageable .* --bytes 2097152\n\Z")
        counts = [entry["benchmark"]["iterations"] for entry in report["findings"]]
        self.assertEqual(counts, [3, 3])

    def test_programs_are_compiled_once(self):
        def compiled():
            self.run_program(self.write_findings(COPY))
            cache = self.directory / "cache/xfer-tidy/patterns"
            return {path: path.stat().st_ino for path in cache.iterdir()}

        first = compiled()
        self.assertEqual(len(first), 2)
        self.assertEqual(compiled(), first)

    def test_a_crash_or_a_hang_keeps_the_results_so_far(self):
        findings = self.write_findings(
            finding("async-pageable"), finding("alloc-in-loop", bytes=MIB)
        )
        for fate, reason in (("crash", "signal 9"), ("hang", "time limit")):
            report = self.report(findings, "--timeout=3", FAKE_FATE=fate)
            self.assertEqual(report["status"], 2)
            self.assertIn(reason, report["stderr"])
            done, failed = (entry["benchmark"] for entry in report["findings"])
            self.assertEqual(done["verdict"], "confirmed")
            self.assertEqual(failed["verdict"], "not measured")
            self.assertEqual(len(failed["points"]), 1)

    def test_sources_are_linted_first(self):
        program = shutil.copy(PROGRAM, self.directory)
        linter = self.directory / "xfer-tidy"
        linter.write_text(f'#!/bin/sh\necho "$@" >&2\ncat {self.write_findings(COPY)}')
        linter.chmod(0o755)
        result = self.run_program("a.cu", "b.cu", "--", "-DX", program=program)
        self.assertEqual(result.stderr, "--format=json a.cu b.cu -- -DX\n")
        self.assertIn("app.cu:7", result.stdout)

    def test_a_terminal_gets_a_progress_bar(self):
        screen, terminal = pty.openpty()
        line = [PROGRAM, *self.options, "--cache-dir", self.cache()]
        line.append(self.write_findings(COPY))
        subprocess.run(line, stdout=subprocess.PIPE, stderr=terminal, check=False)
        os.close(terminal)
        self.assertIn(b"] 0/1 xfer-async-pageable", os.read(screen, 4096))
        os.close(screen)

    def test_the_profile_sweeps_every_pattern_and_finds_crossovers(self):
        profile = self.report("profile")
        self.assertEqual((profile["kind"], profile["status"]), ("profile", 0))
        copies = profile["curves"][0]
        self.assertEqual(copies["points"][0]["bytes"], 4)
        self.assertEqual(
            [(part["outcome"], part["from_bytes"]) for part in copies["ranges"]],
            [("no difference", 4), ("faster", 65536)],
        )


class Racing(Scripted):
    PAIR = {
        "first": "memset",
        "second": "kernel",
        "first_stream": "legacy",
        "second_stream": "non-blocking",
    }

    def findings(self, **pattern):
        return self.write_findings(COPY, finding("stream-race", race=self.PAIR, **pattern))

    def test_stale_tries_confirm_a_race_and_rank_it_first(self):
        log = self.directory / "log"
        report = self.report(self.findings(bytes=MIB), FAKE_STALE="0 197 0 0", FAKE_LOG=log)
        result = report["findings"][0]["benchmark"]
        self.assertEqual((result["verdict"], report["status"]), ("confirmed", 1))
        size = {
            "bytes": MIB,
            "tries": 200,
            "flagged": {"stale": 0, "stale_behind_kernel": 197},
            "ordered": {"stale": 0, "stale_behind_kernel": 0},
        }
        self.assertEqual(result["race"], {**self.PAIR, "sizes": [size]})
        self.assertIn(
            "--first memset --first-stream legacy --second kernel --second-stream non-blocking",
            log.read_text(),
        )

    def test_not_seen_is_never_told_without_its_warning(self):
        outputs = ("--html", "page.html", "-o", "report.json")
        result = self.run_program(self.findings(bytes=None), *outputs, FAKE_STALE="0 0 0 0")
        self.assertIn("0 of 1200 tries read stale data", result.stdout)
        for text in (result.stdout, (self.directory / "page.html").read_text()):
            self.assertEqual(text.count("not seen here"), 2)
            self.assertEqual(text.count("not seen here: it can still happen"), 2)
        report = json.loads((self.directory / "report.json").read_text())
        self.assertIn("can still happen", report["findings"][1]["benchmark"]["reason"])

    def test_an_ordered_pair_that_fails_voids_the_experiment(self):
        result = self.run_program("--pattern", "xfer-stream-race", FAKE_STALE="9 9 1 0")
        self.assert_refused(result, "the ordered pair read stale data too")


class Emitting(Scripted):
    def test_no_text_of_a_finding_reaches_the_sources(self):
        odd = finding("small-copies-in-loop", file="$(MARK).cu", call="MARK`Async")
        result = self.run_program(self.write_findings(odd), "--emit", "out")
        self.assertEqual(result.returncode, 0, result.stderr)
        files = {p.name: p.read_text() for p in (self.directory / "out").iterdir()}
        self.assertIn("--call async", files["run.sh"])
        self.assertIn("small-copies-in-loop.cu", files)
        self.assertNotIn("MARK", "".join(files.values()))

    def test_an_edited_source_is_not_overwritten(self):
        self.run_program("--emit", "out")
        edited = self.directory / "out/Harness.h"
        edited.write_text("mine")
        self.assert_refused(self.run_program("--emit", "out"), "other contents")
        self.assertEqual(edited.read_text(), "mine")


class Writing(Scripted):
    def test_a_report_that_does_not_fit_leaves_the_old_one(self):
        findings = self.write_findings(*[finding("use-in-flight")] * 20)
        for name in "old.json", "old.html":
            (self.directory / name).write_text("old")
        before = set(self.directory.iterdir())
        self.options = ("-c", 'ulimit -f 1; exec "$@"', "-", PROGRAM)
        outputs = ("-o", "old.json", "--html", "old.html")
        result = self.run_program(findings, *outputs, program="bash")
        for name in "old.json", "old.html":
            self.assert_refused(result, f"cannot write '{name}': File too large")
            self.assertEqual((self.directory / name).read_text(), "old")
        self.assertIn("nothing to time", result.stdout)
        self.assertEqual(set(self.directory.iterdir()), before)

    def test_a_file_keeps_its_mode_and_its_links(self):
        findings = self.write_findings(finding("use-in-flight"))
        private, later = self.directory / "private", self.directory / "later"
        private.touch(0o600)
        (self.directory / "link").symlink_to("private")
        (self.directory / "dangling").symlink_to("later")
        self.run_program(findings, "-o", "link", "--html", "dangling")
        self.assertEqual(json.loads(private.read_text())["version"], 1)
        self.assertEqual(private.stat().st_mode & 0o777, 0o600)
        self.assertIn("<html", later.read_text())
        private.chmod(0o400)
        self.assert_refused(self.run_program(findings, "-o", "link"), "read-only")

    def test_an_open_descriptor_is_written_to(self):
        findings = self.write_findings(finding("use-in-flight"))
        log = self.directory / "log"
        log.write_text("earlier\n")
        with log.open("a") as errors:
            line = [PROGRAM, findings, "-o", "/dev/stderr"]
            subprocess.run(line, stdout=subprocess.DEVNULL, stderr=errors, check=True)
        self.assertRegex(log.read_text(), r'\Aearlier\n{\n +"')

    def test_a_cache_that_cannot_be_written_is_done_without(self):
        findings = self.write_findings(COPY)
        result = self.run_program(findings, "--cache-dir", findings / "cache")
        self.assertEqual(result.returncode, 1, result.stderr)


class Refusing(Case):
    def test_bad_findings(self):
        wrong = {"version": 1, "findings": [finding("async-pageable", bytes=-1)]}
        for text, reason in (
            ("{", "not JSON"),
            ("[]", "should be an object"),
            ('{"version": 2, "findings": []}', "version 2 is newer"),
            ('{"version": 1}', "'findings' should be an array"),
            (json.dumps(wrong), "'findings[0].pattern.bytes' should be a whole"),
        ):
            self.assert_refused(self.run_program("-", stdin=text), reason)

    def test_bad_command_lines(self):
        findings = self.write_findings(COPY)
        for arguments, reason in (
            ([], "nothing to measure"),
            (["missing.json"], "cannot read 'missing.json'"),
            (["--pattern", "nope"], "there are xfer-async-pageable"),
            (["--bytes=4", "profile"], "profile excludes --bytes"),
            ([findings, "--bytes=-1"], "not a positive number"),
            ([findings, "--nvcc", "./absent"], "no nvcc at './absent'"),
            ([findings, "--html", "no/such/dir.html"], "cannot write"),
            ([findings, "-o", findings], "would be overwritten"),
        ):
            self.assert_refused(self.run_program(*arguments), reason)

    def test_a_file_that_was_not_analysed_is_not_clean(self):
        findings = self.write_findings(not_analysed=["b.cu"])
        self.assert_refused(self.run_program(findings), "could not analyse 'b.cu'")

    def test_an_unknown_check_is_listed_whatever_its_pattern_holds(self):
        report = self.report(self.write_findings(finding("newer", memory="texture", bytes="all")))
        self.assertEqual((report["status"], report["findings"][0]["check"]), (0, "xfer-newer"))
        self.assertIn("does not know", report["findings"][0]["benchmark"]["reason"])

    def test_correctness_needs_neither_compiler_nor_gpu(self):
        checks = ("use-in-flight", "stream-dropped", "forbidden-call", "wrong-size", "wrong-space")
        findings = self.write_findings(*map(finding, checks))
        result = self.run_program(findings, "--nvcc", "./absent")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stdout.count("nothing to time"), len(checks))


if __name__ == "__main__":
    unittest.main()
