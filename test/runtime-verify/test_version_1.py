"""What users stored with version 1 of the formats opens whole."""

import json
import unittest

from harness import HERE, Case

STORED = HERE.parent / "driver/Inputs/version-1"


class Stored(Case):
    options = ("--nvcc", HERE / "fakes/nvcc")

    def test_every_stored_finding_is_reported(self):
        stored = json.loads((STORED / "findings.json").read_text())["findings"]
        report = self.report(STORED / "findings.json")
        self.assertEqual(
            sorted(each["fingerprint"] for each in report["findings"]),
            sorted(each["fingerprint"] for each in stored),
        )

    def test_a_stored_trace_gives_its_calls_to_the_findings(self):
        report = self.report(
            "trace", STORED / "findings.json", "--no-projection", "--load", STORED / "trace.json"
        )
        self.assertEqual(report["problems"], [])
        self.assertIn("confirmed", {each["trace"]["status"] for each in report["findings"]})


if __name__ == "__main__":
    unittest.main()
