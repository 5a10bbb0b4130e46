"""The HTML report, as headless Chromium shows it."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest

from harness import HERE, ROOT, Case, finding, skip_all

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
MARKUP = "</pre><script>document.title = 'ran'</script><img src=x>"

# A window cannot be made as narrow as a phone, but a frame can.
PROBE = """<body><script>
function look(frame) {
  const page = frame.contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const style = getComputedStyle(page.body);
  const brightness = (color) => Math.max(...color.match(/\\d+/g));
  results.append(JSON.stringify({
    title: page.title,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    background: brightness(style.backgroundColor),
    text: brightness(style.color),
    foreign: all("script, img, link, [src]").length,
    marked: all("mark").map((line) => line.textContent),
    cards: all("section[id] h2").map((heading) => heading.textContent),
    folds: all("summary").map((summary) => summary.textContent),
    bars: all(".bar").map((bar) => bar.offsetWidth),
    curves: all("polyline").map((line) => line.points.length),
  }));
}
</script><pre id="results"></pre><iframe width="360" onload="look(this)" srcdoc="%s">
</iframe>"""


class Page(Case):
    options = ("--nvcc", HERE / "fakes/nvcc", "--html", "page.html")

    def look(self, dark=False):
        probe = self.directory / "probe.html"
        page = (self.directory / "page.html").read_text()
        probe.write_text('<meta charset="utf-8">' + PROBE % html.escape(page))
        line = [
            CHROMIUM,
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            f"--user-data-dir={self.directory}/browser",
            f"--blink-settings=preferredColorScheme={0 if dark else 1}",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            "--dump-dom",
            probe.as_uri(),
        ]
        result = subprocess.run(
            line, capture_output=True, check=True, text=True, timeout=120
        )
        found = re.search(r'id="results">(.+?)</pre>', result.stdout)
        seen = json.loads(html.unescape(found[1]))
        self.assertEqual((seen["overflow"], seen["foreign"]), (0, 0))
        return seen

    def test_findings_are_ranked_and_their_text_stays_text(self):
        (self.directory / "app.cu").write_text(f"cheap();\n{MARKUP * 4}\n")
        costly = finding("async-pageable", line=2, bytes=1 << 24)
        costly.update(message=MARKUP, advice=MARKUP, notes=[{"message": MARKUP}])
        cheap = finding("async-pageable", line=1, bytes=1 << 20)
        self.run_program(self.write_findings(cheap, costly))
        seen = self.look()
        self.assertEqual(seen["title"], "Transfer costs")
        self.assertEqual(seen["marked"], [f"2  {MARKUP * 4}", "1  cheap();"])
        self.assertAlmostEqual(seen["bars"][0] / seen["bars"][1], 4.9, delta=0.3)
        self.assertEqual(len(seen["curves"]), 4)
        self.assertGreater(seen["background"] - seen["text"], 150)

    def test_a_profile_in_the_dark(self):
        self.run_program("profile")
        seen = self.look(dark=True)
        self.assertGreaterEqual(len(seen["curves"]), 2 * 8)
        self.assertGreater(seen["text"] - seen["background"], 150)

    def test_the_trace_of_the_example(self):
        recorded = HERE / "recorded"
        (self.directory / "docs").symlink_to(ROOT / "docs")
        trace = ("--load", recorded / "frames-trace.json")
        self.run_program("trace", recorded / "frames-findings.json", *trace)
        seen = self.look()
        self.assertEqual(len(seen["cards"]), 3)
        self.assertRegex("\n".join(seen["folds"]), r"(?m)^3 .*0\.5%")
        self.assertIn("cudaMalloc(&Exposed", "".join(seen["marked"]))


if __name__ == "__main__":
    if not CHROMIUM:
        skip_all("needs chromium on PATH, or CHROMIUM set")
    unittest.main()
