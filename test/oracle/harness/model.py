"""Builds a program against the CPU model and runs it. The work directory keeps each result."""

import fcntl
import hashlib
import os
import pickle
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .program import HEADERS, HOME, INCLUDE, OracleError, Program
from .runs import Line, Observation, Setup, parse_log

# GNU ld is done with so small a job before lld has loaded LLVM. No library is named, since the
# model has loaded them all.
LINK = ["ld", "-shared", "-Bsymbolic-functions", "--eh-frame-hdr"]

LAUNCH = re.compile(r"([\w:]+(?:<[^<>;()]*>)?)(\s*)<<<(.*?)>>>", re.S)
PARAMETERS = r"(?:[^();{}]|\(&\w+\))*"
FUNCTION = re.compile(rf"\(({PARAMETERS}\bcudaStream_t\b{PARAMETERS})\)[\w\s]*\{{")
STREAM_PARAMETER = re.compile(r"(?:\bconst cudaStream_t &|\bcudaStream_t )(\w+)\s*(?:[,=]|$)")


def to_plain_cpp(text: str) -> str:
    """Rewrites launches, and has functions tell the model of the streams that they are given.

    Every line keeps its number.
    """

    def announce(function: re.Match[str]) -> str:
        return function[0] + "".join(
            f" ::oracle::GivenStream given_{name}({name});"
            for name in STREAM_PARAMETER.findall(function[1])
        )

    text = FUNCTION.sub(announce, text)
    return LAUNCH.sub(
        r"::oracle::Launch([](auto... A) { \1(A...); },\2 ::oracle::LaunchShape(\3))", text
    )


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="surrogateescape")).hexdigest()[:24]


def build_folder() -> Path:
    if "ORACLE_BUILD" not in os.environ:
        raise OracleError("start it as build/bin/oracle, which knows the compiler and the toolkit")
    return Path(os.environ["ORACLE_BUILD"])


class Model:
    def __init__(self, work: Path) -> None:
        clang, cuda_include = os.environ["ORACLE_CLANG"], os.environ["ORACLE_CUDA_INCLUDE"]
        self.runner = build_folder() / "bin" / "oracle-model"
        if not self.runner.exists():
            raise OracleError(f"{self.runner} is missing; build the target oracle-model")
        self.work = work
        self.compiler = [
            clang,
            "-std=c++17",
            "-O0",
            "-w",
            "-fPIC",
            "-fopenmp",
            "-gline-tables-only",
            "-gdwarf-4",
            "-fdebug-compilation-dir=.",
            "-fsanitize=thread",
            "-mllvm",
            "-tsan-distinguish-volatile",
            "-mllvm",
            "-tsan-instrument-read-before-write",
            "-ftrivial-auto-var-init=pattern",
            "-Werror=return-type",
            f"-I{INCLUDE}",
            f"-isystem{cuda_include}",
        ]
        inputs = [*sorted(INCLUDE.iterdir()), Path(__file__), HOME / "harness" / "runs.py"]
        setting = digest(self.compiler, HEADERS, [path.read_bytes() for path in inputs])
        self.prelude = work / "prelude" / setting
        self.version = digest(setting, hashlib.sha256(self.runner.read_bytes()).digest())
        self._prepare()

    def _prepare(self) -> None:
        """Precompiles the headers, and builds what every program is linked with."""
        self.prelude.mkdir(parents=True, exist_ok=True)
        with open(self.prelude / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if (self.prelude / "library.so").exists():
                return
            headers = ["oracle-dialect.h", *HEADERS, "oracle-instances.h"]
            (self.prelude / "all.h").write_text("".join(f"#include <{h}>\n" for h in headers))
            # A shared object gets this from the compiler's start files, which are left out.
            (self.prelude / "start.cpp").write_text(
                '[[gnu::visibility("hidden")]] void *__dso_handle = &__dso_handle;\n'
            )
            for step in (
                [
                    *self.compiler,
                    "-xc++-header",
                    "all.h",
                    "-o",
                    "all.pch",
                    "-fpch-instantiate-templates",
                    "-fpch-codegen",
                ],
                [*self.compiler, "-c", "start.cpp", "-fno-sanitize=thread"],
                [*self.compiler, "-c", "all.pch", str(INCLUDE / "vendor.cpp")],
                [*LINK, "-o", "linked.so", "all.o", "start.o", "vendor.o"],
            ):
                subprocess.run(step, cwd=self.prelude, check=True)
            (self.prelude / "linked.so").rename(self.prelude / "library.so")

    def observe(self, program: Program, setups: Sequence[Setup], keep: bool = True) -> Observation:
        key = digest(self.version, sorted(program.files.items()), setups)
        stored = self.work / "runs" / key[:2] / key
        if stored.exists():
            known: Observation = pickle.loads(stored.read_bytes())
            return known
        with tempfile.TemporaryDirectory(dir=self.work) as scratch:
            folder = Path(scratch)
            error = self._build(program, folder)
            seen = Observation(error=error) if error else self._run(program, folder, setups)
            if keep:
                stored.parent.mkdir(parents=True, exist_ok=True)
                (folder / "result").write_bytes(pickle.dumps(seen))
                os.replace(folder / "result", stored)
        return seen

    def _build(self, program: Program, folder: Path) -> str:
        """Returns the first error, if any."""
        plain = {name: to_plain_cpp(text) for name, text in program.files.items()}
        program.with_files(plain).write(folder)
        header = ["-include-pch", str(self.prelude / "all.pch"), "-Xclang", "-fno-validate-pch"]
        steps = [
            [*self.compiler, *header, "-xc++", "-c", name, "-o", f"{name}.o"]
            for name in program.sources()
        ]
        objects = [f"{name}.o" for name in program.sources()]
        steps.append([*LINK, "-o", "program.so", *objects, str(self.prelude / "start.o")])
        for step in steps:
            done = subprocess.run(
                step, cwd=folder, capture_output=True, text=True, errors="replace"
            )
            if done.returncode:
                errors = [line for line in done.stderr.splitlines() if "error:" in line]
                return "it does not compile: " + (errors[0] if errors else done.stderr.strip())
        return ""

    def _run(self, program: Program, folder: Path, setups: Sequence[Setup]) -> Observation:
        def symbolize(addresses: set[str]) -> dict[str, Line]:
            # A return address lies behind its call, perhaps on the next line.
            ordered = list(addresses)
            answers = subprocess.run(
                ["addr2line", "-e", "program.so"],
                cwd=folder,
                capture_output=True,
                text=True,
                input="".join(f"{int(each) - 1:x}\n" for each in ordered),
                check=True,
            ).stdout.splitlines()
            lines = (answer.split(" (")[0].replace("./", "") for answer in answers)
            return {
                address: line
                for address, line in zip(ordered, lines, strict=True)
                if line.rpartition(":")[0] in program.files
            }

        done = subprocess.run(
            [self.runner, self.prelude / "library.so", "./program.so"],
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
            input="".join(setup.request() + "\n" for setup in setups),
        )
        if done.returncode:
            raise OracleError(f"{program.name}: the model failed: {done.stderr.strip()}")
        return parse_log(done.stdout, setups, symbolize)
