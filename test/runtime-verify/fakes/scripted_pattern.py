#!/usr/bin/env python3
"""Plays any pattern program, with times that follow from the size.

FAKE_FATE makes xfer-async-pageable crash or hang after its first size, and
FAKE_LOG collects the command lines. FAKE_STALE holds the four counts of a race.
"""

import os
import signal
import sys
from pathlib import Path

name = Path(sys.argv[0]).name
if name.startswith("machine"):
    print(f"gpu\tScripted GPU\nfree-bytes\t{1 << 36}\narchitecture\t90")
    print("pcie-generation\t4\npcie-width\t4\ncard-generation\t4\ncard-width\t16")
    sys.exit()

if log := os.environ.get("FAKE_LOG"):
    with open(log, "a") as file:
        print(name.rsplit("-", 1)[0], *sys.argv[1:], file=file)

pieces = 1
for option, value in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    if option == "--pieces":
        pieces = int(value)
    if option != "--bytes":
        continue
    size = int(value)
    if name.startswith("stream-race"):
        print("race", size, 200, *os.environ["FAKE_STALE"].split(), sep="\t")
        continue
    print(f"size\t{size}\t{pieces}\t{size * pieces}\t")
    for form, rate in (("pageable\t", 1e10), ("pinned\tpageable", 5e10)):
        time = 1e-5 + size / rate
        print(f"form\t{form}\ntime\ttotal\t{time}\t{time}\t{time}\t0.96\t20")
    print("end", flush=True)
    fate = os.environ.get("FAKE_FATE") if name.startswith("async") else None
    if fate == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if fate == "hang":
        signal.pause()
