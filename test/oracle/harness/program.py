"""A program under test: its files, and the inputs on which it is run."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
INCLUDE = HOME / "include"
SAMPLES = HOME / "tests" / "Inputs"

# The headers that programs may use, each with a pattern for its uses. All are precompiled.
HEADERS = {
    "cuda_runtime.h": r"cuda",
    "algorithm": r"std::(copy|fill|for_each|generate|any_of|min|max)",
    "array": r"std::array",
    "atomic": r"std::atomic",
    "condition_variable": r"std::condition_variable",
    "cstdio": r"printf|puts",
    "cstdlib": r"alloc|free|atoi|exit|memalign",
    "cstring": r"mem(set|cpy|move)",
    "deque": r"std::deque",
    "functional": r"std::(function|bind|invoke|ref)",
    "future": r"std::(async|packaged_task|promise)",
    "list": r"std::list",
    "map": r"std::map",
    "memory": r"std::(unique_ptr|shared_ptr|make_)",
    "mutex": r"std::(mutex|call_once|lock_guard)",
    "numeric": r"std::(accumulate|iota)",
    "optional": r"std::optional",
    "string": r"std::string",
    "sys/mman.h": r"mmap|munmap|mlock",
    "thread": r"std::thread",
    "tuple": r"std::tuple",
    "unordered_map": r"std::unordered_map",
    "utility": r"std::(swap|exchange|pair|move)",
    "variant": r"std::(variant|visit)",
    "vector": r"std::vector",
}


class OracleError(Exception):
    """The oracle cannot do what was asked. The message says why."""


@dataclass(frozen=True)
class Program:
    name: str
    files: Mapping[str, str]
    # The generator's choices that are not the plainest, such as "holder=map".
    features: frozenset[str] = field(default=frozenset())

    def sources(self) -> list[str]:
        return sorted(name for name in self.files if name.endswith((".cu", ".cpp")))

    def directive(self, name: str) -> list[str] | None:
        """The words of a comment `// NAME: ...`, if there is one."""
        for text in self.files.values():
            if match := re.search(rf"^// {name}:(.*)$", text, re.M):
                return match[1].split()
        return None

    def inputs(self) -> list[tuple[str, ...]]:
        """`// inputs: 0,1 2,5` gives four command lines. The default is none, and one word."""
        domains = self.directive("inputs")
        if domains is None:
            return [(), ("1",)]
        return list(itertools.product(*(domain.split(",") for domain in domains)))

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_text(text, errors="surrogateescape")
        return folder

    def with_files(self, files: Mapping[str, str]) -> "Program":
        return Program(self.name, files, self.features)

    def without_unused_headers(self) -> "Program":
        code = re.sub(r"#include.*", "", "".join(self.files.values()))
        unused = {f"#include <{name}>" for name, use in HEADERS.items() if not re.search(use, code)}
        return self.with_files(
            {
                name: "".join(line for line in text.splitlines(True) if line.strip() not in unused)
                for name, text in self.files.items()
            }
        )

    def listing(self, numbered: bool = False) -> str:
        out = []
        for name, text in self.files.items():
            if len(self.files) > 1:
                out.append(f"// ---- {name}")
            for number, line in enumerate(text.splitlines(), 1):
                out.append(f"{number:4} {line}" if numbered else line)
        return "\n".join(out)


def nesting(line: str) -> int:
    """How many more blocks the line opens than it closes."""
    return line.count("{") - line.count("}")


def load(path: Path) -> Program:
    """A source file, or a folder whose files are one program."""
    paths = [path] if path.is_file() else sorted(path.iterdir())
    files = {
        each.name: each.read_text(errors="surrogateescape")
        for each in paths
        if each.suffix in (".cu", ".cpp", ".h", ".cuh")
    }
    return Program(path.name, files)


def find_programs(path: Path) -> Iterator[Program]:
    """A folder with a `main.cu` is one program. In any other, each entry is searched."""
    if not path.exists():
        raise OracleError(f"{path} does not exist")
    if path.suffix == ".cu" or (path / "main.cu").exists():
        yield load(path)
    elif path.is_dir():
        for entry in sorted(path.iterdir()):
            yield from find_programs(entry)
