"""The ways to get memory and to give it back, rightly and wrongly."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .calls import api
from .carriers import disguise, on_same_device
from .control import choose
from .scope import Scope, Stream
from .unit import Code, braced

# For each space, its allocators and how often each is chosen.
ALLOCATORS: dict[str, dict[str, float]] = {
    "device": {"cudaMalloc": 8, "pool": 1.5},
    "managed": {"cudaMallocManaged": 1},
    "pinned": {"cudaMallocHost": 6, "cudaHostAlloc": 1.5, "registered": 3},
    "pageable": {"malloc": 5, "new": 3, "calloc": 1, "posix_memalign": 0.5, "mmap": 0.5},
    "host": {"pinned-if": 3, "registered-if": 1.5, "pinned-or-fallback": 1},
}
FLAGGED = ("pinned-if", "registered-if", "pinned-or-fallback")


@dataclass(frozen=True)
class Recipe:
    allocator: str
    # The pointer, as an lvalue, and the number of its elements.
    place: str
    count: str = "n"
    stream: Stream | None = None
    # Spells the test of a flagged allocator. For the fallback it is an lvalue.
    flag: Callable[[Scope], str] = lambda _: ""

    @property
    def size(self) -> str:
        return (
            f"({self.count}) * sizeof(int)" if " " in self.count else f"{self.count} * sizeof(int)"
        )

    def by(self, allocator: str) -> "Recipe":
        return replace(self, allocator=allocator)


def acquire(scope: Scope, recipe: Recipe) -> Code:
    allocator, place, size = recipe.allocator, recipe.place, recipe.size
    if allocator in ("cudaMalloc", "cudaMallocHost", "cudaMallocManaged"):
        return [api(scope, allocator, f"&{place}", size)]
    if allocator == "cudaHostAlloc":
        return [api(scope, allocator, f"&{place}", size, "cudaHostAllocMapped")]
    if allocator == "pool":
        assert recipe.stream
        return [api(scope, "cudaMallocAsync", f"&{place}", size, recipe.stream.text)]
    if allocator == "registered":
        return acquire(scope, recipe.by("malloc")) + fill_and_register(scope, recipe)
    if allocator == "registered-if":
        register = fill_and_register(scope, recipe)
        return acquire(scope, recipe.by("malloc")) + choose(
            scope, recipe.flag(scope), lambda _: register, lambda _: []
        )
    if allocator == "pinned-if":
        return choose(
            scope,
            recipe.flag(scope),
            lambda inner: acquire(inner, recipe.by("cudaMallocHost")),
            lambda inner: acquire(inner, recipe.by("malloc")),
        )
    if allocator == "pinned-or-fallback":
        # An input decides whether the attempt fails.
        if scope.unit.first_use("excess"):
            scope.unit.variable("size_t excess")
            scope.unit.read_input("excess", "excess", (0, 1), scale=" * (size_t(1) << 60)")
        pinned = recipe.flag(scope)
        fallback = ["cudaGetLastError();", *acquire(scope, recipe.by("malloc"))]
        return [
            f"{pinned} = cudaMallocHost(&{place}, {size} + excess) == cudaSuccess;",
            *braced(f"if (!{pinned})", fallback),
        ]
    mapping = "PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0"
    return [
        {
            "malloc": f"{place} = (int *)malloc({size});",
            "calloc": f"{place} = (int *)calloc({recipe.count}, sizeof(int));",
            "new": f"{place} = new int[{recipe.count}];",
            "posix_memalign": f"if (posix_memalign((void **)&{place}, 4096, {size})) abort();",
            "mmap": f"{place} = (int *)mmap(nullptr, {size}, {mapping});",
        }[allocator]
    ]


def touch_pages(scope: Scope, recipe: Recipe) -> Code:
    place, count = recipe.place, recipe.count
    parallel = 0 if scope.concurrent else 3 if scope.unit.bias == "fixes" else 1
    style = scope.pick(
        "touch", {"memset": 4, "openmp": parallel, "threads": parallel / 2, "none": 1}
    )
    if style == "openmp":
        return [
            "#pragma omp parallel for",
            f"for (size_t j = 0; j < {count}; j += 1024) {place}[j] = 0;",
        ]
    if style == "threads":
        name = scope.unit.name("filler")
        fill = on_same_device(scope, [f"memset({place}, 0, {recipe.size});"])
        return [*braced(f"std::thread {name}([&]", fill, ");"), f"{name}.join();"]
    return [f"memset({place}, 0, {recipe.size});"] if style == "memset" else []


def register(scope: Scope, recipe: Recipe) -> Code:
    if scope.chance("library-registers", 0.1):
        return [f"vendor::pinBuffer({recipe.place}, {recipe.size});"]
    return disguise(scope, [api(scope, "cudaHostRegister", recipe.place, recipe.size, "0")], 1.5)


def fill_and_register(scope: Scope, recipe: Recipe) -> Code:
    touch, lock = disguise(scope, touch_pages(scope, recipe)), register(scope, recipe)
    early = scope.chance("register-first", 0.7 if scope.unit.bias == "fixes" else 0.3)
    return lock + touch if early else touch + lock


def unregister(scope: Scope, recipe: Recipe) -> Code:
    if scope.fault("still-registered", 1.5):
        return []
    if scope.chance("library-unregisters", 0.1):
        return [f"vendor::unpinBuffer({recipe.place});"]
    return disguise(scope, [api(scope, "cudaHostUnregister", recipe.place)])


def release(scope: Scope, recipe: Recipe) -> Code:
    allocator, place = recipe.allocator, recipe.place
    if allocator in FLAGGED and scope.fault("flag-ignored"):
        return release(scope, recipe.by("malloc"))
    if allocator == "registered":
        return unregister(scope, recipe) + release(scope, recipe.by("malloc"))
    if allocator == "registered-if":
        unlock = choose(
            scope, recipe.flag(scope), lambda inner: unregister(inner, recipe), lambda _: []
        )
        return unlock + release(scope, recipe.by("malloc"))
    if allocator in FLAGGED:
        return choose(
            scope,
            recipe.flag(scope),
            lambda inner: release(inner, recipe.by("cudaMallocHost")),
            lambda inner: release(inner, recipe.by("malloc")),
        )
    if scope.fault("release", 1.5 if scope.unit.bias == "fixes" else 0.7):
        allocator = scope.dice.draw("wrong", ("cudaMalloc", "cudaMallocHost", "malloc", "new"))
    if allocator == "pool" and not scope.chance("plain-release-of-pool", 0.15):
        assert recipe.stream
        return [api(scope, "cudaFreeAsync", place, recipe.stream.text)]
    if allocator in ("cudaMalloc", "cudaMallocManaged", "pool"):
        return [api(scope, "cudaFree", place)]
    if allocator in ("cudaMallocHost", "cudaHostAlloc"):
        return [api(scope, "cudaFreeHost", place)]
    if allocator == "mmap":
        return [f"munmap({place}, {recipe.size});"]
    return [f"delete[] {place};" if allocator == "new" else f"std::free({place});"]
