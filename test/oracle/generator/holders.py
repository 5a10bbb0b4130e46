"""Places in which a program keeps a pointer or a handle."""

from dataclasses import dataclass

from .scope import Scope, Variable, by_reference, by_value, declarator
from .unit import Code

# For each container: its type, what its constructor is given, and its element.
CONTAINERS = {
    "std-array": ("std::array<{T}, 2>", "{{}}", "{v}[1]"),
    "vector": ("std::vector<{T}>", "(2)", "{v}[1]"),
    "map": ("std::map<int, {T}>", "", "{v}[7]"),
    "unordered-map": ("std::unordered_map<int, {T}>", "", "{v}[7]"),
    "deque": ("std::deque<{T}>", "(1)", "{v}.front()"),
    "list": ("std::list<{T}>", "(1)", "{v}.back()"),
    "optional": ("std::optional<{T}>", "{{std::in_place}}", "{v}.value()"),
    "pair": ("std::pair<int, {T}>", "", "{v}.second"),
    "tuple": ("std::tuple<int, {T}>", "", "std::get<1>({v})"),
    "variant": ("std::variant<{T}, char>", "", "std::get<0>({v})"),
}


@dataclass(frozen=True)
class Holder:
    declaration: Code
    # An lvalue.
    text: str
    # The scope in which it is assigned, and the one in which it is only read.
    writable: Scope
    readable: Scope


def hold(scope: Scope, kind: str, stem: str, weight: float = 1.3) -> Holder:
    unit, name = scope.unit, scope.unit.name(stem)
    shared = 0 if scope.concurrent else 1
    style = scope.disguised(
        "holder",
        {
            "local": 1,
            "global": 3 * shared,
            "singleton": shared,
            "field": 4,
            "heap-field": 2,
            "array": 2,
            "std-array": 0.7,
            "vector": 2,
            "map": 1,
            "unordered-map": 0.4,
            "deque": 0.3,
            "list": 0.3,
            "optional": 0.4,
            "pair": 0.5,
            "tuple": 0.4,
            "variant": 0.3,
        },
        weight,
    )

    def held(declaration: Code, text: str, *variables: Variable) -> Holder:
        return Holder(declaration, text, scope.declare(*variables), scope.declare(*variables))

    if style == "local":
        return Holder(
            [
                f"{declarator(kind, name)} = {{}};"
                if kind == "bool"
                else f"{declarator(kind, name)} = nullptr;"
            ],
            name,
            scope.declare(by_reference(kind, name)),
            scope.declare(by_value(kind, name)),
        )
    if style == "global":
        unit.variable(declarator(kind, name))
        return held([], name)
    if style == "array":
        parameter = declarator(kind, f"(&{name})[2]")
        return held(
            [f"{declarator(kind, name)}[2] = {{}};"], f"{name}[1]", Variable(name, parameter)
        )
    if style in CONTAINERS:
        container, given, element = (each.format(T=kind, v=name) for each in CONTAINERS[style])
        return held([f"{container} {name}{given};"], element, by_reference(container, name))

    # One type serves many objects, whose fields may hold different kinds of memory.
    box = {"int *": "Storage", "bool": "Mode", "cudaStream_t": "Queue", "cudaEvent_t": "Fence"}[
        kind
    ]
    unit.declare_once([f"struct {box} {{ int id; {declarator(kind, 'item')}; }};"])
    if style == "field":
        return held([f"{box} {name} = {{}};"], f"{name}.item", by_reference(box, name))
    if style == "singleton":
        unit.function(scope.dice, f"{box} &{name}()", [f"static {box} one;", "return one;"])
        return held([], f"{name}().item")
    return held([f"{box} *{name} = new {box}();"], f"{name}->item", by_value(f"{box} *", name))
