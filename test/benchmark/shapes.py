#!/usr/bin/env python3
"""shapes.py SHAPE N: prints a CUDA file in which one thing occurs N times.

These are the shapes of generated and long-lived code on which a linter's cost tends to grow
faster than its input. Each has findings, so that a run that gives up can be told from one that
is quick.
"""

import sys
from collections.abc import Callable

PRELUDE = """\
#include <cstdlib>
#define CHECK(Call) do { if ((Call) != cudaSuccess) std::exit(1); } while (0)
__global__ void work(float *Data);
int input();
"""

BUFFERS = """\
  float *Device, *Host;
  CHECK(cudaMalloc(&Device, 1 << 20));
  CHECK(cudaMallocHost(&Host, 1 << 20));
"""

# A scratch buffer in a loop, which is one finding.
CHURN = "float *Scratch; CHECK(cudaMalloc(&Scratch, 4096)); CHECK(cudaFree(Scratch));"

# One for each kind of fix, with one finding each.
FAULTS = [
    """\
  float *Device;
  CHECK(cudaMalloc(&Device, 4096));
  std::free(Device);
""",
    """\
  float Host[4] = {}, *Device;
  CHECK(cudaMalloc(&Device, sizeof Host));
  CHECK(cudaMemcpy(Device, Host, sizeof Host, cudaMemcpyDeviceToHost));
""",
    """\
  for (int Step = 0; Step < 100; ++Step) {
    float *Scratch;
    CHECK(cudaMalloc(&Scratch, 4096));
    work<<<1, 1>>>(Scratch);
    CHECK(cudaFree(Scratch));
  }
""",
    """\
  float *Host = (float *)std::malloc(1 << 20);
  for (int Step = 0; Step < 100; ++Step) {
    CHECK(cudaMemcpyAsync(Data, Host, 1 << 20, cudaMemcpyHostToDevice));
    CHECK(cudaStreamSynchronize(0));
  }
  std::free(Host);
""",
    """\
  float *Host = (float *)std::malloc(1 << 20);
  CHECK(cudaMemcpyAsync(Data, Host, 1 << 20, cudaMemcpyHostToDevice, 0));
  CHECK(cudaStreamSynchronize(0));
""",
]


def lines(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(number) + "\n" for number in range(count))


def upload(number: int) -> str:
    return f"cudaMemcpyAsync(Device + {number}, Host + {number}, 4, cudaMemcpyHostToDevice);"


def switch(count: int) -> str:
    cases = lines(count, lambda n: f"    case {n}: {upload(n)} break;")
    return (f"int main() {{\n{BUFFERS}  while (input()) {{\n    {CHURN}\n"
            f"    switch (input()) {{\n{cases}    }}\n  }}\n}}\n")


def else_if(count: int) -> str:
    arms = lines(count, lambda n: f"  else if (Key == {n}) {{ Seen[{n}] = 1; {upload(n)} }}")
    return (f"int main() {{\n{BUFFERS}  int Key = input(), Seen[{count}] = {{}};\n"
            f"  if (Key < 0) return 1;\n{arms}  std::free(Device);\n  return Seen[0];\n}}\n")


def global_variables(count: int) -> str:
    variables = lines(count, lambda n: f"float *Table{n};")
    uses = lines(count, lambda n: f"  CHECK(cudaMalloc(&Table{n}, 4096));\n  input();")
    return f"{variables}int main() {{\n{uses}  while (input()) {{ {CHURN} }}\n}}\n"


def shared_callees(count: int) -> str:
    """Layers of ten functions, each of which calls two of the layer below in a loop."""
    def function(number: int) -> str:
        below = number // 10 * 10 - 10
        body = CHURN if below < 0 else (
            f"step{below + number % 10}(Count); step{below + (number + 1) % 10}(Count);")
        return f"void step{number}(int Count) {{ for (int I = 0; I < Count; ++I) {{ {body} }} }}"

    calls = lines(min(count, 10), lambda n: f"  step{count - 1 - n}(input());")
    return f"{lines(count, function)}int main() {{\n{calls}}}\n"


def findings(count: int) -> str:
    return lines(count, lambda n: f"void fault{n}(float *Data) {{\n{FAULTS[n % len(FAULTS)]}}}")


def findings_in_main(count: int) -> str:
    blocks = lines(count, lambda n: f"  {{\n{FAULTS[n % 2]}  }}")
    return f"int main() {{\n{blocks}}}\n"


def suppressed(count: int) -> str:
    """Every other finding has a comment that silences it."""
    return lines(count, lambda n: f"void fault{n}() {{\n{FAULTS[0].rstrip()}"
                                  f" // NOLINT({'xfer' if n % 2 else 'bugprone'}-*)\n}}")


def wrapper_callers(count: int) -> str:
    """Every other caller of one function misuses it."""
    return "static void release(void *P) { CHECK(cudaFree(P)); }\n" + lines(
        count, lambda n: f"void use{n}() {{ void *P; "
                         f"CHECK({'cudaMallocHost' if n % 2 else 'cudaMalloc'}(&P, 8)); "
                         "release(P); }")


SHAPES: dict[str, Callable[[int], str]] = {
    "switch": switch,
    "else-if": else_if,
    "globals": global_variables,
    "shared-callees": shared_callees,
    "findings": findings,
    "findings-in-main": findings_in_main,
    "suppressed": suppressed,
    "wrapper-callers": wrapper_callers,
}


def source(shape: str, count: int) -> str:
    return PRELUDE + SHAPES[shape](count)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in SHAPES or not sys.argv[2].isdigit():
        sys.exit(f"{__doc__}\nThe shapes: {', '.join(SHAPES)}")
    print(source(sys.argv[1], int(sys.argv[2])), end="")
