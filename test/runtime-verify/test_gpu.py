"""Runs the patterns, and traces a program, on a real GPU."""

import ctypes
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import HERE, ROOT, Case, finding, marked_findings, skip_all

SOURCE = HERE / "programs/traced.cu"
SITES = {
    "both-processes": "async-pageable",
    "pinned": "async-pageable",
    "driver": "async-pageable",
    "library": "async-pageable",
    "never": "async-pageable",
    "touched": "register-untouched",
    "threads": "alloc-in-loop",
}


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


class Patterns(Case):
    def test_every_setting_runs_and_delivers_its_bytes(self):
        size = {"bytes": 65541, "iterations": 8}
        settings = [
            finding("async-pageable", direction="to-host", api="driver", **size),
            finding("register-untouched", api="driver", **size),
            finding("alloc-in-loop", memory="device", api="driver", **size),
            finding("alloc-in-loop", memory="managed", **size),
            finding("alloc-in-loop", memory="registered", **size),
            finding("host-staged-copy", devices={"source": 0, "destination": 0}, **size),
            finding("small-copies-in-loop", direction="to-host", **size),
            finding("small-copies-in-loop", direction="device-to-device", **size),
            finding("pin-for-one-copy", direction="to-host", api="driver", **size),
            finding("redundant-copy", direction="to-host", memory="pinned", **size),
            finding("pageable-in-loop", api="driver", **size),
            finding("needless-wait", variant="in-order", **size),
            finding("needless-wait", variant="other-streams", **size),
            finding("async-pageable", direction="to-host", variant="threads", **size),
            finding("small-copies-in-loop", variant="rows", call="cudaMemcpyAsync", **size),
            finding("sync-in-pipeline", call="cudaMemcpy", **size),
            finding("sync-in-pipeline", call="cudaMemcpyAsync", **size),
        ]
        report = self.report(self.write_findings(*settings), "--budget", "0.05")
        self.assertEqual(report["problems"], [])
        verdicts = [entry["benchmark"]["verdict"] for entry in report["findings"]]
        self.assertEqual(len(verdicts), len(settings))
        self.assertNotIn("not measured", verdicts)


class Races(Case):
    def verdicts(self, *pairs):
        keys = ("first", "first_stream", "second", "second_stream")
        findings = [
            finding("stream-race", line=line, bytes=65541, race=dict(zip(keys, pair.split())))
            for line, pair in enumerate(pairs, 1)
        ]
        report = self.report(self.write_findings(*findings), "--budget", "0.05")
        self.assertEqual(report["problems"], [])
        return {entry["benchmark"]["verdict"] for entry in report["findings"]}

    def test_each_hazard_is_seen(self):
        verdicts = self.verdicts(
            "memset legacy kernel non-blocking",
            "kernel per-thread download per-thread",
            "device-copy blocking upload-pageable blocking",
            "upload-pinned blocking memset non-blocking",
            "free blocking kernel blocking",
        )
        self.assertEqual(verdicts, {"confirmed"})

    def test_a_pair_that_the_legacy_stream_orders_is_not(self):
        self.assertEqual(self.verdicts("memset legacy kernel blocking"), {"not seen here"})


class Tracing(Case):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(directory.cleanup)
        library = Path(directory.name) / "libupload.so"
        cls.traced = Path(directory.name) / "traced"
        nvcc = ["nvcc", "-O2", "-g", f"-I{ROOT}", SOURCE, "-lcuda", "-o"]
        shared = ["-DLIBRARY", "-shared", "-Xcompiler", "-fPIC"]
        subprocess.run([*nvcc, library, *shared], check=True)
        subprocess.run([*nvcc, cls.traced, library], check=True)

    def trace(self, *arguments):
        findings = self.write_findings(*marked_findings(SOURCE, SITES))
        report = self.report(
            "trace", findings, "--no-projection", "--", self.traced, *arguments
        )
        sites = {entry["fingerprint"]: entry["trace"] for entry in report["findings"]}
        return report, sites

    def test_each_call_is_counted_once_on_its_line(self):
        report, sites = self.trace()
        self.assertEqual(report["problems"], [])
        self.assertEqual(
            {name: (site["status"], site["calls"]) for name, site in sites.items()},
            {
                "both-processes": ("confirmed", 6),
                "pinned": ("refuted", 1),
                "driver": ("confirmed", 5),
                "library": ("confirmed", 1),
                "never": ("not reached", 0),
                "touched": ("refuted", 1),
                "threads": ("confirmed", 100),
            },
        )
        for name, site in sites.items():
            self.assertEqual(site["bytes"], site["calls"] * (4 << 20), name)

    def test_a_crash_keeps_the_calls(self):
        report, sites = self.trace("crash")
        self.assertEqual((report["status"], report["run"]["signal"]), (2, 11))
        self.assertEqual(sites["both-processes"]["calls"], 3)


if __name__ == "__main__":
    if not has_gpu() or not shutil.which("nvcc"):
        skip_all("needs a GPU and nvcc")
    unittest.main()
