"""What a program has besides `main`'s statements, and how it is laid out in files."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..harness.program import HEADERS
from .dice import Dice

# Lines with no indentation. Braces at their ends and starts give it to them at last.
Code = list[str]

BIASES = ("mixed", "fixes", "one-gpu")

ON_ERROR = {
    "exit": "exit(3);",
    "throw": "throw CudaError();",
    "go-on": "",
}


def braced(head: str, body: Code, tail: str = "") -> Code:
    return [f"{head} {{".lstrip(), *body, "}" + tail]


def indent(code: Code) -> str:
    out, depth = [], 0
    for line in code:
        depth -= line.startswith("}")
        out.append(("" if line.startswith("#") or not line else "  " * depth) + line + "\n")
        depth += line.endswith("{")
    return "".join(out)


@dataclass
class Definition:
    # What other files need, and what stands in one file only.
    shared: Code
    private: Code
    # The same where the program is one file.
    alone: Code
    file: str = "main.cu"


class Unit:
    def __init__(self, dice: Dice, bias: str) -> None:
        self.bias = bias
        for_fixes = bias == "fixes"
        # Programs differ in how much they hide and get wrong, so that some are clean.
        self.disguise_rate = dice.draw("rate", (0, 0.1, 0.2) if for_fixes else (0.1, 0.3, 0.5))
        self.fault_rate = dice.draw("rate", (0, 0.03, 0.1) if for_fixes else (0, 0.05, 0.15))
        self.wrapper_rate = dice.draw("rate", (0, 0, 0.5))
        self.split = dice.chance("several-files", 0.2)
        self.two_gpus = bias != "one-gpu" and dice.chance("two-gpus", 0.25)
        if bias == "one-gpu":
            # Each status must show in the output.
            self.on_error = dice.draw("errors", ("go-on", "go-on", "exit"))
        else:
            self.on_error = dice.pick("errors", {"ignore": 3, "exit": 5, "throw": 1, "go-on": 1})
        self.size = dice.pick("size", {"constant": 4, "large": 0.5, "global": 2, "parameter": 3})
        self.definitions: list[Definition] = []
        # For each input, the values that it is run with.
        self.inputs: dict[str, list[int]] = {}
        self.preamble: Code = []
        self.has_fallback = False
        self._names: Counter[str] = Counter()
        self._defined: set[str] = set()

    def name(self, stem: str) -> str:
        self._names[stem] += 1
        return f"{stem}{self._names[stem]}"

    def first_use(self, name: str) -> bool:
        first = name not in self._defined
        self._defined.add(name)
        return first

    def declare(self, code: Code) -> None:
        """Adds a type, a template or a macro, which every file sees."""
        self.definitions.append(Definition(code, [], code))

    def declare_once(self, code: Code) -> None:
        if self.first_use(code[0]):
            self.declare(code)

    def variable(self, declaration: str) -> None:
        line = declaration + ";"
        self.definitions.append(Definition([f"extern {line}"], [line], [f"static {line}"]))

    def function(self, dice: Dice, head: str, body: Code) -> None:
        """Adds a function or a kernel. `head` may have default arguments."""
        file = "other.cu" if self.split and dice.chance("other-file", 0.6) else "main.cu"
        private = braced(re.sub(r" = \w+", "", head), body)
        alone = braced(head if head.startswith("__global__") else f"static {head}", body)
        self.definitions.append(Definition([f"{head};"], private, alone, file))

    def read_input(
        self, name: str, declared_as: str, values: Sequence[int], scale: str = ""
    ) -> None:
        if name not in self.inputs:
            self.inputs[name] = list(values)
            self.preamble.append(f"{declared_as} = atoi(argv[{len(self.inputs)}]){scale};")

    def check(self, call: str) -> str:
        """The statement that makes a call of the runtime."""
        return f"{call};" if self.on_error == "ignore" else f"CHECK({call});"

    def all_lines(self, code: Code) -> Code:
        """The code, and every definition so far."""
        return [line for each in self.definitions for line in each.alone] + code

    def render(self, main: Code) -> dict[str, str]:
        domains = " ".join(",".join(map(str, values)) for values in self.inputs.values())
        notes = [f"// inputs: {domains}".rstrip()]
        if self.has_fallback:
            notes.append("// machines: no-gpu")
        if self.on_error == "throw":
            main = [
                *braced("try", main)[:-1],
                *braced("} catch (const CudaError &)", ["return 3;"]),
            ]
        main = braced("int main(int, char **argv)", [*self.preamble, *main])

        head = [f"#include <{name}>" for name in HEADERS]
        if any("vendor::" in line for line in self.all_lines(main)):
            head.append('#include "vendor.h"')
        if self.on_error == "throw":
            head.append("struct CudaError {};")
        if self.on_error != "ignore":
            report = f'printf("CUDA error %d\\n", status); {ON_ERROR[self.on_error]}'.rstrip()
            test = f"if (cudaError_t status = (call)) {{ {report} }}"
            head.append(f"#define CHECK(call) do {{ {test} }} while (0)")
        if not self.split:
            return {"main.cu": indent([*notes, *head, *self.all_lines(main)])}

        def source(file: str) -> Code:
            mine = (each.private for each in self.definitions if each.file == file)
            return ['#include "common.h"', *(line for part in mine for line in part)]

        shared = [line for each in self.definitions for line in each.shared]
        files = {
            "common.h": ["#pragma once", *head, *shared],
            "other.cu": source("other.cu"),
            "main.cu": [*notes, *source("main.cu"), *main],
        }
        return {name: indent(code) for name, code in files.items() if len(code) > 1}
