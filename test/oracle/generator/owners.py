"""Who owns a buffer: a raw pointer, a class of the program's, or a type of the standard library."""

import re
from dataclasses import dataclass, replace

from .allocators import ALLOCATORS, FLAGGED, Recipe, acquire, register, release, unregister
from .calls import api
from .carriers import disguise
from .holders import hold
from .inputs import new_condition, spell
from .operations import pick_stream, start_kernel
from .scope import Scope, Variable, by_reference, by_value
from .unit import Code, braced


@dataclass(frozen=True)
class Owned:
    start: Code
    text: str
    # Empty where a destructor releases it.
    end: Code
    scope: Scope
    recipe: Recipe
    zeroed: bool = False


def own(scope: Scope, space: str, count: str = "n", allocator: str = "") -> Owned:
    allocator = allocator or scope.pick("allocator", ALLOCATORS[space])
    condition = new_condition(scope) if allocator in FLAGGED else None
    if allocator in FLAGGED and not condition:
        allocator = "pinned-or-fallback"
    recipe = Recipe(
        allocator,
        "",
        count,
        pick_stream(scope) if allocator == "pool" else None,
        lambda inner: spell(inner, condition) if condition else "false",
    )
    native = space in ("pageable", "pinned")
    constant = space == "pageable" and count == "n" and scope.unit.size == "constant"
    style = scope.disguised(
        "owner",
        {
            "raw": 1,
            "class": 5,
            "deleter": 0 if allocator in FLAGGED else 1,
            "vector": 4 * native,
            "unique-array": 1.5 * (space == "pageable"),
            "stack": constant,
            "static": constant and not scope.concurrent,
        },
        1.2,
    )
    if style == "raw":
        return raw_pointer(scope, recipe, space)
    if style == "class":
        return owning_class(scope, recipe)
    if style == "vector":
        return vector(scope, recipe, space)
    name = scope.unit.name("host" if native else "dev")
    recipe = replace(recipe, place=name)
    if style == "deleter":
        owner, inner = scope.unit.name("owner"), scope.declare(by_reference("int *", name))
        start = [f"int *{name} = nullptr;", *acquire(inner, recipe)]
        start += braced(
            f"std::shared_ptr<int> {owner}({name}, [&](int *)", release(inner, recipe), ");"
        )
        inner = inner.declare(by_reference("std::shared_ptr<int>", owner))
        return Owned(start, f"{owner}.get()", [], inner, recipe)
    if style == "unique-array":
        kind = "std::unique_ptr<int[]>"
        inner = scope.declare(by_reference(kind, name))
        return Owned([f"{kind} {name}(new int[{count}]);"], f"{name}.get()", [], inner, recipe)
    if style == "static":
        scope.unit.variable(f"int {name}[n]")
        return Owned([], name, [], scope, recipe)
    inner = scope.declare(Variable(name, f"int (&{name})[n]"))
    return Owned([f"int {name}[n];"], name, [], inner, recipe)


def raw_pointer(scope: Scope, recipe: Recipe, space: str) -> Owned:
    start: Code = []
    if recipe.allocator in FLAGGED and (
        recipe.allocator == "pinned-or-fallback" or scope.chance("flag-beside-pointer", 0.5)
    ):
        stored = hold(scope.at("flag"), "bool", "locked")
        start += stored.declaration
        if recipe.allocator != "pinned-or-fallback":
            start.append(f"{stored.text} = {recipe.flag(scope)};")
        scope, recipe = stored.writable, replace(recipe, flag=lambda _: stored.text)
    holder = hold(scope, "int *", "dev" if space in ("device", "managed") else "host")
    recipe = replace(recipe, place=holder.text)
    style = scope.disguised("arrives", {"directly": 1, **OVERWRITES}, 0.3)
    if style == "directly":
        fetch = disguise(holder.writable, acquire(holder.writable.at("acquire"), recipe), 0.7)
    else:
        fetch = overwrite(holder.writable.at("acquire"), recipe, style)
    # Most people initialise a pointer where they declare it.
    if holder.declaration == [f"int *{holder.text} = nullptr;"] and fetch[0].startswith(
        f"{holder.text} = "
    ):
        start += ["int *" + fetch[0], *fetch[1:]]
    else:
        start += holder.declaration + fetch
    end = disguise(holder.readable, release(holder.readable.at("release"), recipe))
    return Owned(
        start, holder.text, end, holder.readable, recipe, recipe.allocator in ("calloc", "mmap")
    )


OVERWRITES = {
    "assignment": 1,
    "swap": 1,
    "memcpy": 2,
    "std-copy": 1,
    "std-fill": 0.7,
    "download": 2,
    "kernel-store": 1,
    "cleared-then-lazy": 1,
    "library-callback": 0.5,
}


def overwrite(scope: Scope, recipe: Recipe, style: str) -> Code:
    """Puts the new pointer in a struct that held other memory, and takes it from there."""
    unit = scope.unit
    unit.declare_once(["struct View { int *data; size_t size; };"])
    old, new, keep = unit.name("view"), unit.name("view"), unit.name("old")
    kinds = [
        each for each in ("malloc", "cudaMalloc", "cudaMallocHost") if each != recipe.allocator
    ]
    # Before the program has looked for a GPU, it must not need one.
    offline = not scope.holds_cuda and recipe.allocator in ALLOCATORS["pageable"]
    decoy = Recipe("new" if offline else scope.dice.draw("decoy", kinds), f"{old}.data", "16")
    inner = scope.declare(
        by_reference("View", old), by_reference("View", new), by_value("int *", keep)
    )
    code = [
        f"View {old} = {{}}, {new} = {{}};",
        *acquire(inner, decoy),
        f"int *{keep} = {old}.data;",
    ]
    if style == "cleared-then-lazy":
        lazy = braced(f"if (!{old}.data)", acquire(inner, replace(recipe, place=f"{old}.data")))
        move = [f"memset(&{old}, 0, sizeof {old});", *lazy]
    else:
        code += acquire(inner, replace(recipe, place=f"{new}.data"))
        if style in ("download", "kernel-store") and not offline:
            move = through_device(inner, old, new, by_kernel=style == "kernel-store")
        else:
            move = [
                {
                    "swap": f"std::swap({old}, {new});",
                    "memcpy": f"memcpy(&{old}, &{new}, sizeof {old});",
                    "std-copy": f"std::copy(&{new}, &{new} + 1, &{old});",
                    "std-fill": f"std::fill(&{old}.data, &{old}.data + 1, {new}.data);",
                    "library-callback": f"vendor::forEach(1, [&](int) {{ {old} = {new}; }});",
                }.get(style, f"{old} = {new};")
            ]
    code += disguise(inner, move, 0.5) + release(inner, replace(decoy, place=keep))
    return code + [f"{recipe.place} = {old}.data;"]


def through_device(scope: Scope, to: str, source: str, by_kernel: bool) -> Code:
    """The way back of a deep copy: a download replaces the pointers in a struct."""
    unit, there = scope.unit, scope.unit.name("mirror")
    code = [f"View *{there} = nullptr;", unit.check(f"cudaMalloc(&{there}, sizeof(View))")]
    first = to if by_kernel else source
    code.append(
        api(scope, "cudaMemcpy", there, f"&{first}", "sizeof(View)", "cudaMemcpyHostToDevice")
    )
    if by_kernel:
        if unit.first_use("attach"):
            unit.function(
                scope.dice,
                "__global__ void attach(View *view, int *data)",
                ["if (threadIdx.x == 0) view->data = data;"],
            )
        code += start_kernel(scope, "attach", scope.legacy, there, f"{source}.data")
    code.append(api(scope, "cudaMemcpy", f"&{to}", there, "sizeof(View)", "cudaMemcpyDeviceToHost"))
    return code + [api(scope, "cudaFree", there)]


def owning_class(scope: Scope, recipe: Recipe) -> Owned:
    unit = scope.unit
    kind, name = unit.name("Array"), unit.name("array")
    fields, given = [("size_t", "size")], [recipe.count]
    inside = replace(recipe, place="cells", count="size", flag=lambda _: "locked")
    if recipe.allocator in FLAGGED:
        fields.append(("bool", "locked"))
        given.append("false" if recipe.allocator == "pinned-or-fallback" else recipe.flag(scope))
    if recipe.stream:
        fields.append(("cudaStream_t", "stream"))
        given.append("nullptr" if recipe.stream.sync == "legacy" else recipe.stream.text)
        inside = replace(inside, stream=replace(recipe.stream, text="stream"))
    # Its methods see its fields, and nothing of the caller's. No device is named in them.
    members = replace(
        scope.at("class"),
        counters=(),
        jumps=(),
        device="0",
        variables=(by_reference("int *", "cells"), *(by_reference(*each) for each in fields)),
    )
    signature = ", ".join(f"{of} new{field.title()}" for of, field in fields)
    stores = ", ".join(f"{field}(new{field.title()})" for _, field in fields)
    body = [
        "int *cells = nullptr;",
        *(f"{of} {field};" for of, field in fields),
        *braced(f"{kind}({signature}) : {stores}", acquire(members, inside)),
        f"{kind}(const {kind} &) = delete;",
        *braced(f"~{kind}()", release(members, inside)),
    ]
    after: Code = []
    if scope.chance("member-named-free", 0.3 if unit.bias == "fixes" else 0.05):
        body.append("void free(void *) { ++sum; }")
        after = [] if scope.concurrent else ["{}.free(nullptr);"]
    unit.declare(braced(f"struct {kind}", body, ";"))

    made = ", ".join(given)
    holder, declaration, element = {
        "value": (kind, [f"{{T}} {name}({made});"], name),
        "unique-ptr": (
            f"std::unique_ptr<{kind}>",
            [f"{{T}} {name}(new {kind}({made}));"],
            f"(*{name})",
        ),
        "shared-ptr": (
            f"std::shared_ptr<{kind}>",
            [f"{{T}} {name} = std::make_shared<{kind}>({made});"],
            f"(*{name})",
        ),
        "optional": (
            f"std::optional<{kind}>",
            [f"{{T}} {name}(std::in_place, {made});"],
            f"(*{name})",
        ),
        "map": (
            f"std::map<int, {kind}>",
            [f"{{T}} {name};", f"{name}.try_emplace(2, {made});"],
            f"{name}.at(2)",
        ),
        "list": (
            f"std::list<{kind}>",
            [f"{{T}} {name};", f"{name}.emplace_back({made});"],
            f"{name}.front()",
        ),
    }[
        scope.pick(
            "object",
            {
                "value": 12,
                "unique-ptr": 1.2,
                "shared-ptr": 0.5,
                "optional": 0.4,
                "map": 0.6,
                "list": 0.4,
            },
        )
    ]
    start = [line.replace("{T}", holder) for line in declaration] + [
        each.format(element) for each in after
    ]
    text = re.sub(r"^\(\*(\w+)\)\.", r"\1->", f"{element}.cells")
    return Owned(start, text, [], scope.declare(by_reference(holder, name)), recipe)


def vector(scope: Scope, recipe: Recipe, space: str) -> Owned:
    unit, name, kind = scope.unit, scope.unit.name("host"), "std::vector<int>"
    registered = space == "pinned" and recipe.allocator == "registered"
    if space == "pinned" and not registered:
        kind = "std::vector<int, PinnedAllocator<int>>"
        unit.declare_once(
            braced(
                "template <class T> struct PinnedAllocator",
                [
                    "using value_type = T;",
                    *braced(
                        "T *allocate(size_t size)",
                        [
                            "T *cells = nullptr;",
                            unit.check("cudaMallocHost(&cells, size * sizeof(T))"),
                            "return cells;",
                        ],
                    ),
                    "void deallocate(T *cells, size_t) { cudaFreeHost(cells); }",
                    # Its elements are left unwritten, as is usual for such a buffer.
                    "void construct(T *) {}",
                ],
                ";",
            )
        )
    inner = scope.declare(by_reference(kind, name))
    recipe = replace(recipe, place=f"{name}.data()")
    start, end = [f"{kind} {name}({recipe.count});"], []
    if registered:
        start, end = start + register(inner, recipe), unregister(inner, recipe)
    return Owned(start, recipe.place, end, inner, recipe, zeroed=kind == "std::vector<int>")
