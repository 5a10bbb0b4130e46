"""Draws programs at random, writes each in several ways, and compares their findings.

Every CUDA call ends in a comment that names its scenario, so a finding is known by its check
and by the scenario that it or its notes point at, wherever that code was moved.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from pathlib import Path

PAGEABLE = ["s.host = (char *)malloc(s.n);", "s.host = new char[s.n];"]
PINNED = ["cudaMallocHost(&s.host, s.n);"]
FILL = "memset(s.host, 1, s.n);"
DEVICE = ["cudaMalloc(&s.dev, s.n);", "cudaMalloc(&s.other, s.n);"]
UP = "cudaMemcpyAsync(s.dev, s.host, s.n, cudaMemcpyHostToDevice);"
DOWN = "cudaMemcpyAsync(s.host, s.dev, s.n, cudaMemcpyDeviceToHost);"
WAIT = "cudaDeviceSynchronize();"
REGISTER = "cudaHostRegister(s.host, s.n, 0);"
FETCH = "cudaMemcpy(s.host, s.dev, s.n, cudaMemcpyDeviceToHost);"
SEND = "cudaMemcpy(s.other, s.host, s.n, cudaMemcpyHostToDevice);"
LOOP, END = "for (s.i = 0; s.i < s.n; ++s.i) {", "}"

# What to allocate the host buffer with, the statements, and the check that must fire.
SCENARIOS = [
    (PAGEABLE, [FILL, UP, WAIT], "async-pageable"),
    (PINNED, [FILL, UP, WAIT], None),
    (PAGEABLE, [REGISTER, UP, WAIT], "register-untouched"),
    (PAGEABLE, [FILL, REGISTER, UP, WAIT], None),
    (PINNED, [LOOP, "cudaMalloc(&s.dev, 64);", "cudaFree(s.dev);", END], "alloc-in-loop"),
    (PAGEABLE, [FETCH, SEND], "host-staged-copy"),
    (PAGEABLE, [FETCH, FILL, SEND], None),
    (PINNED, [DOWN, "s.i = s.host[0];"], "use-in-flight"),
    (PINNED, [DOWN, WAIT, "s.i = s.host[0];"], None),
    (PINNED, ["cudaFree(s.host);"], "mismatched-free"),
    (PAGEABLE, ["cudaMemcpy(s.host, s.dev, s.n, cudaMemcpyHostToDevice);"], "wrong-direction"),
    (PINNED, ["cudaMemcpyPeer(s.dev, 1, s.other, 0, s.n);"], "missing-peer-access"),
    (
        PINNED,
        [LOOP, "cudaMemcpy(s.dev + s.i, s.host, 1, cudaMemcpyHostToDevice);", END],
        "small-copies-in-loop",
    ),
]
REWRITES = ["rename", "macro", "helper", "other file"]
# Names that would mislead a tool which trusts them.
NAMES = ["d_data", "h_pinned", "devPtr", "hostBuffer", "pageable", "locked", "stream"]


def write(folder, scenarios, rewrites, rng):
    head = [
        "#include <string.h>",
        "#define RUN(...) do { __VA_ARGS__ } while (0)",
        "struct S { char *host, *dev, *other; size_t n, i; };",
    ]
    helpers, elsewhere, bodies = [], [], []
    for number, statements in enumerate(scenarios):
        bodies.append(f"void scenario{number}(size_t size) {{ S s; s.n = size;")
        for statement in statements:
            if statement in (LOOP, END):
                bodies.append(statement)
                continue
            if "macro" in rewrites and rng.random() < 0.5:
                statement = f"RUN({statement});"
            line = f"{statement} // scenario {number}"
            homes = [bodies] + [helpers] * ("helper" in rewrites)
            home = rng.choice(homes + [elsewhere] * ("other file" in rewrites))
            if home is not bodies:
                name = f"step{len(head)}"
                head.append(f"void {name}(S &s);")
                home.append(f"void {name}(S &s) {{\n{line}\n}}")
                line = f"{name}(s);"
            bodies.append(line)
        bodies.append("}")

    names = {}
    if "rename" in rewrites:
        names = dict(zip(["host", "dev", "other", "s"], rng.sample(NAMES, 4)))
    folder.mkdir()
    files = {folder / "first.cu": helpers + bodies, folder / "second.cu": elsewhere}
    for path, lines in files.items():
        text = "\n".join(head + lines) + "\n"
        path.write_text(re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text))
    return rng.sample(list(files), 2)


def findings(files):
    command = ["xfer-tidy", "--format=json", "--each-place", *files]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode in (0, 1), run.stdout + run.stderr
    found = []
    for finding in json.loads(run.stdout)["findings"]:
        place = finding["calls"][0]
        line = Path(place["file"]).read_text().splitlines()[place["line"] - 1]
        found.append((int(line.split()[-1]), finding["check"]))
    return sorted(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--programs", type=int, required=True)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    for number in range(args.programs):
        drawn = rng.choices(SCENARIOS, k=24)
        scenarios = [[rng.choice(host), *DEVICE, *rest] for host, rest, _ in drawn]
        expected = [(i, f"xfer-{check}") for i, (_, _, check) in enumerate(drawn) if check]
        # None of the rewrites, each alone, and then mixtures.
        rewrites = REWRITES[number - 1:number] if number <= 4 else rng.sample(REWRITES, 3)
        folder = args.folder / str(number)
        found = findings(write(folder, scenarios, rewrites, rng))
        if found != expected:
            sys.exit(f"{folder}, with {rewrites}:\nexpected {expected}\nfound    {found}")


if __name__ == "__main__":
    main()
