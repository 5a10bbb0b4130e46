"""The program's inputs, and the ways to store and test them.

A warning is false only if no input shows its fault, so the inputs are few, and are run in every
combination. A count is only ever tested by `> 0`, and a loop's counter only by the tests in
`counter_test`. For these, the values of COUNTS stand for all others.
"""

from .scope import Condition, Counter, Scope, Variable, by_value

FLAGS = {"fast": 3, "keep": 2, "debug": 0.7}
COUNTS = (0, 1, 2, 5)
INPUT_VARIABLES: tuple[Variable, ...] = (
    *(by_value("bool", name) for name in FLAGS),
    by_value("int", "count"),
)


def is_open(scope: Scope, name: str) -> bool:
    """Whether a test of this input or counter can still go both ways."""
    return name not in scope.tested and name not in scope.flow.spent


def use_count(scope: Scope) -> str:
    scope.unit.read_input("count", "const int count", COUNTS)
    return "count"


def new_condition(scope: Scope) -> Condition | None:
    weights = {name: w for name, w in {**FLAGS, "count": 1.5}.items() if is_open(scope, name)}
    if not weights:
        return None
    return Condition(scope.pick("input", weights), scope.dice.draw("truth", (True, True, False)))


def spell(scope: Scope, condition: Condition) -> str:
    """An expression for the condition. It may read a copy that `main` has stored."""
    unit, name = scope.unit, condition.input
    if name == "count":
        plain = f"{use_count(scope)} > 0"
    else:
        unit.read_input(name, f"const bool {name}", (0, 1))
        plain = name
    style = scope.disguised(
        "flag",
        {
            "plain": 1,
            "global": 3,
            "field": 2,
            "getter": 2,
            "mask": 1,
            "pointer": 1,
            "ordinal": 1,
            "map": 0.4,
            "string": 0.4,
        },
        weight=2,
    )
    copy = name + style.title()
    # The declaration of the copy, how it is stored, and how it is read.
    declaration, store, text = {
        "plain": ("", "", plain),
        "global": (f"bool {copy}", f"{copy} = {plain};", copy),
        "field": (f"Setting *{copy}", f"{copy} = new Setting{{{plain}}};", f"{copy}->on"),
        "getter": ("", f"{copy}().on = {plain};", f"{copy}().on"),
        "mask": (f"unsigned {copy}", f"{copy} = {plain} ? 6 : 2;", f"({copy} & 4) != 0"),
        "pointer": (f"const char *{copy}", f'if ({plain}) {copy} = "on";', f"{copy} != nullptr"),
        "ordinal": (f"int {copy}", f"{copy} = {plain} ? 0 : -1;", f"{copy} > -1"),
        "map": (
            f"std::map<int, int> {copy}",
            f"if ({plain}) {copy}[1] = 1;",
            f"{copy}.count(1) != 0",
        ),
        "string": (f"std::string {copy}", f'{copy} = {plain} ? "on" : "off";', f'{copy} == "on"'),
    }[style]
    if store and unit.first_use(copy):
        if style in ("field", "getter"):
            unit.declare_once(["struct Setting { bool on; };"])
        if declaration:
            unit.variable(declaration)
        else:
            unit.function(scope.dice, f"Setting &{copy}()", ["static Setting one;", "return one;"])
        unit.preamble.append(store)
    return text if condition.truth else negated(text)


def negated(test: str) -> str:
    return f"!({test})" if " " in test else f"!{test}"


def counter_test(scope: Scope, counter: Counter, ends_loop: bool) -> str:
    i = counter.name
    tests = {
        "first": f"{i} == 0",
        "later": f"{i} > 0",
        "second": f"{i} == 1",
        "odd": f"{i} % 2 == 1",
        "last": f"{i} + 1 == {counter.trips}",
    }
    if ends_loop:
        # An earlier end would leave too few iterations to show what repeats.
        tests = {"fourth": f"{i} == 3", "last": tests["last"]}
    style = scope.pick("iteration", dict.fromkeys(tests, 1))
    if style == "last":
        scope.flow.spent.add(i)
    if style == "last" and counter.trips == "count":
        # The last iteration can meet any slot of a ring.
        scope.unit.inputs["count"] = list(range(7))
    return tests[style]
