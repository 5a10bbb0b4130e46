"""Branches, loops and early exits, each in its many spellings."""

from dataclasses import replace

from .inputs import counter_test, is_open, negated, new_condition, spell, use_count
from .ordering import conflicts, settle, settle_all
from .scope import Body, Counter, Scope, arguments, by_value, parameters
from .unit import Code, braced

OUTER_JUMPS = ("return", "throw")


def choose(scope: Scope, test: str, then: Body, otherwise: Body) -> Code:
    """Runs one of two blocks."""
    style = scope.disguised(
        "branch",
        {
            "if": 1,
            "switch": 1,
            "zero-trip-loop": 2,
            "early-return": 1,
            "goto": 1,
            "exception": 1,
            "virtual": 1.5,
            "function-pointer": 1,
        },
    )
    inner = scope if style == "if" else scope.with_jumps()
    before = list(scope.flow.pending)
    first = then(inner.at("then"))
    after_first, scope.flow.pending = scope.flow.pending, before
    second = otherwise(inner.at("else"))
    scope.flow.merge(after_first)
    if not first and not second:
        return []
    if not first:
        test, first, second = negated(test), second, []
    return spell_branch(scope, style, test, first, second)


def spell_branch(scope: Scope, style: str, test: str, first: Code, second: Code) -> Code:
    unit = scope.unit
    if style == "if":
        code = braced(f"if ({test})", first)
        return code[:-1] + braced("} else", second) if second else code
    if style == "switch":
        cases = braced("case 1:", [*first, "break;"]) + braced("default:", [*second, "break;"])
        return braced(f"switch ({test} ? 1 : 0)", cases)
    if style == "zero-trip-loop":
        i = unit.name("t")
        if test == "count > 0":
            code = braced(f"for (int {i} = 0; {i} < count; ++{i})", braced(f"if ({i} == 0)", first))
        else:
            code = braced(f"for (int {i} = 0; {i} < ({test} ? 1 : 0); ++{i})", first)
        return code + (braced(f"if ({negated(test)})", second) if second else [])
    if style == "early-return":
        name, used = scope.outline(
            "step", braced(f"if ({negated(test)})", [*second, "return;"]) + first
        )
        return [f"{name}({arguments(used)});"]
    if style == "goto":
        # A lambda keeps the label to itself, wherever this code is repeated.
        skip = braced(f"if ({negated(test)})", [*second, "goto skip;"])
        return braced("[&]", [*skip, *braced("", first), "skip:;"], "();")
    if style == "exception":
        kind = unit.name("Declined")
        unit.declare([f"struct {kind} {{}};"])
        attempt = ["try {", f"if ({negated(test)}) throw {kind}();", *first]
        return attempt + braced(f"}} catch (const {kind} &)", second)

    used = scope.used_in(first + second)
    signature, given = f"({parameters(used)})", arguments(used)
    yes, no, chosen = unit.name("Yes"), unit.name("No"), unit.name("chosen")
    if style == "function-pointer":
        unit.function(scope.dice, f"void if{yes}{signature}", first)
        unit.function(scope.dice, f"void if{no}{signature}", second)
        return [f"auto *{chosen} = {test} ? if{yes} : if{no};", f"{chosen}({given});"]
    base = unit.name("Policy")
    unit.declare([f"struct {base} {{ virtual void run{signature} = 0; }};"])
    for kind, code in (yes, first), (no, second):
        method = braced(f"void run{signature} override", code)
        unit.declare(braced(f"struct {kind} : {base}", method, ";"))
    return [
        f"{yes} if{yes};",
        f"{no} if{no};",
        f"{base} *{chosen} = &if{no};",
        f"if ({test}) {chosen} = &if{yes};",
        f"{chosen}->run({given});",
    ]


def new_test(scope: Scope, ends_loop: bool = False) -> tuple[str, str, Scope, Scope] | None:
    """A test that can go both ways: its text, what it tests, and the scopes of its two arms."""
    counters = [each for each in scope.counters if is_open(scope, each.name)]
    if counters and scope.chance("test-counter", 0.5):
        inner = replace(scope, tested=scope.tested | {counters[-1].name})
        return counter_test(scope, counters[-1], ends_loop), counters[-1].name, inner, inner
    condition = new_condition(scope)
    if not condition:
        return None
    inner = replace(scope, tested=scope.tested | {condition.input})
    opposite = replace(condition, truth=not condition.truth)
    arms = replace(inner, guard=condition), replace(inner, guard=opposite)
    return spell(scope, condition), condition.input, *arms


def branch(scope: Scope, then: Body, otherwise: Body) -> Code:
    test = new_test(scope.at("test"))
    if not test:
        return braced("", then(scope.at("then")))
    text, _, if_true, if_false = test
    return choose(
        scope,
        text,
        lambda inner: then(replace(inner, tested=if_true.tested, guard=if_true.guard)),
        lambda inner: otherwise(replace(inner, tested=if_false.tested, guard=if_false.guard)),
    )


def early_exit(scope: Scope) -> Code:
    """Leaves a loop, a function or a `try`, most often with all that is due on the way."""
    jump = scope.dice.draw("jump", scope.jumps)
    test = new_test(scope.at("test"), ends_loop=jump.statement != "continue;")
    if not test:
        return []
    text, subject, inner, _ = test
    scope.flow.spent.add(subject)
    before = list(scope.flow.pending)
    code = settle_all(inner)
    scope.flow.pending = before
    if not scope.chance("leak", 0.25):
        for cleanup in scope.cleanups[::-1][: len(scope.cleanups) - jump.kept]:
            code += cleanup
    return braced(f"if ({text})", [*code, jump.statement])


def attempt(scope: Scope, body: Body) -> Code:
    """A `try` block, to which exceptions may be thrown from deep inside."""
    kind = scope.unit.name("Abort")
    scope.unit.declare([f"struct {kind} {{}};"])
    code = body(scope.at("body").with_jumps(f"throw {kind}();", keeping=[""]))
    return ["try {", *code, f"}} catch (const {kind} &) {{}}"]


def close_iteration(scope: Scope, first_access: int) -> Code:
    """Orders the next iteration after this one."""
    code: Code = []
    for buffer, use, stream in dict.fromkeys(scope.flow.accesses[first_access:]):
        due = [each for each in scope.flow.pending if conflicts((buffer, use), each)]
        usable = stream in (*scope.own_streams(), scope.legacy)
        code += settle(scope, due, stream if usable else None)
    return code


def loop(scope: Scope, body: Body, trips: str = "") -> Code:
    unit, i = scope.unit, scope.unit.name("i")
    if not trips:
        by_input = is_open(scope, "count") and scope.chance("trips-from-input", 0.5)
        trips = use_count(scope) if by_input else scope.dice.draw("trips", ("4", "5", "6"))
    style = scope.disguised(
        "loop",
        {
            "for": 1,
            "while": 2,
            "do-while": 1,
            "downward": 1.5,
            "range-for": 1.5,
            "for-each": 0.7,
            "library": 0.7,
            "recursion": 0.7,
            "goto": 0.5,
            "state-machine": 0.7,
        },
    )
    inner = replace(
        scope.declare(by_value("int", i)),
        counters=(*scope.counters, Counter(i, trips)),
        tested=scope.tested | {trips},
    )
    if style in ("for", "downward", "range-for"):
        inner = inner.with_jumps("break;", "continue;", keeping=OUTER_JUMPS)
    elif style in ("while", "do-while"):
        inner = inner.with_jumps("break;", keeping=OUTER_JUMPS)
    elif style == "state-machine":
        inner = inner.with_jumps(keeping=OUTER_JUMPS)
    else:
        inner = inner.with_jumps("return;", keeping=["throw"])
    before, first_access = list(scope.flow.pending), len(scope.flow.accesses)
    code = body(inner.at("body"))
    code += close_iteration(inner.at("close"), first_access)
    if trips == "count":
        scope.flow.merge(before)
    if not code:
        return []

    other = unit.name("round")
    if style == "for":
        return braced(f"for (int {i} = 0; {i} < {trips}; ++{i})", code)
    if style == "while":
        return [f"int {i} = 0;", *braced(f"while ({i} < {trips})", [*code, f"++{i};"])]
    if style == "do-while":
        repeat = braced("do", code, f" while (++{i} < {trips});")
        return braced(f"if ({trips} > 0)", [f"int {i} = 0;", *repeat])
    if style == "downward":
        head = f"for (int {other} = {trips} - 1; {other} >= 0; --{other})"
        return braced(head, [f"const int {i} = {trips} - 1 - {other};", *code])
    if style in ("range-for", "for-each"):
        ends = f"{other}.begin(), {other}.end()"
        items = [f"std::vector<int> {other}({trips});", f"std::iota({ends}, 0);"]
        if style == "range-for":
            return items + braced(f"for (int {i} : {other})", code)
        return items + braced(f"std::for_each({ends}, [&](int {i})", code, ");")
    if style == "library":
        return braced(f"vendor::forEach({trips}, [&](int {i})", code, ");")
    if style == "goto":
        step = braced(f"if ({i} < {trips})", [*code, f"++{i};", "goto again;"])
        return braced("[&]", [f"int {i} = 0;", "again:", *step], "();")
    if style == "state-machine":
        work = [f"if ({i} >= {trips}) {{ {other} = 2; break; }}", *code, f"{other} = 1;", "break;"]
        cases = braced("case 0:", work) + braced("case 1:", [f"++{i};", f"{other} = 0;", "break;"])
        head = f"for (int {other} = 0, {i} = 0; {other} != 2;)"
        return braced(head, braced(f"switch ({other})", cases))
    code = [f"if ({i} >= {trips}) return;", *braced("", code)]
    used = inner.used_in(code)

    def call(counter: str) -> str:
        return f"{other}({', '.join(counter if v.name == i else v.name for v in used)});"

    unit.function(scope.dice, f"void {other}({parameters(used)})", [*code, call(f"{i} + 1")])
    return [call("0")]
