"""Ways to run a block once, somewhere else: functions, objects, callables and threads.

The weights keep the templates that are slow to compile rare.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .scope import Body, Scope, arguments, parameters
from .unit import Code, braced


@dataclass(frozen=True)
class Carrier:
    wrap: Callable[[Scope, Code], Code]
    weight: float
    # Whether the block may `return`, and whether an exception may leave it.
    returns: bool = True
    throws: bool = True


CARRIERS: dict[str, Carrier] = {}
Wrap = Callable[[Scope, Code], Code]


def carrier(weight: float, returns: bool = True, throws: bool = True) -> Callable[[Wrap], Wrap]:
    def register(wrap: Wrap) -> Wrap:
        CARRIERS[wrap.__name__.strip("_").replace("_", "-")] = Carrier(
            wrap, weight, returns, throws
        )
        return wrap

    return register


def carry(scope: Scope, body: Body, weight: float = 1) -> Code:
    """Writes the block in place, or inside a carrier."""
    weights = {name: each.weight for name, each in CARRIERS.items()}
    style = scope.disguised("via", {"none": 1, **weights}, weight)
    if style == "none":
        return body(scope.at("body"))
    chosen = CARRIERS[style]
    jumps = ["return;"] if chosen.returns else []
    code = body(scope.at("body").with_jumps(*jumps, keeping=["throw"] if chosen.throws else []))
    return chosen.wrap(scope, code) if code else []


def disguise(scope: Scope, code: Code, weight: float = 1) -> Code:
    """The same for code that declares nothing for later, and has no jump."""
    return carry(scope.at("disguise"), lambda _: code, weight) if code else []


@carrier(10)
def function(scope: Scope, code: Code) -> Code:
    name, used = scope.outline("step", code)
    return [f"{name}({arguments(used)});"]


@carrier(1)
def template(scope: Scope, code: Code) -> Code:
    name, used = scope.unit.name("step"), scope.used_in(code)
    scope.unit.declare(braced(f"template <int Variant> void {name}({parameters(used)})", code))
    return [f"{name}<1>({arguments(used)});"]


@carrier(2)
def method(scope: Scope, code: Code) -> Code:
    kind, used = scope.unit.name("Task"), scope.used_in(code)
    fields = [f"{each.parameter};" for each in used]
    scope.unit.declare(braced(f"struct {kind}", [*fields, *braced("void run()", code)], ";"))
    return [f"{kind}{{{arguments(used)}}}.run();"]


@carrier(1)
def constructor(scope: Scope, code: Code) -> Code:
    kind, used = scope.unit.name("Setup"), scope.used_in(code)
    scope.unit.declare(braced(f"struct {kind}", braced(f"{kind}({parameters(used)})", code), ";"))
    return [f"{kind}{{{arguments(used)}}};"]


def guard_class(scope: Scope, code: Code) -> tuple[str, str]:
    """A class that runs the code as it ends. Returns its name and its constructor's arguments."""
    kind, used = scope.unit.name("Guard"), scope.used_in(code)
    fields = [f"{each.parameter};" for each in used]
    stores = ", ".join(f"{each.name}({each.name})" for each in used)
    start = [f"{kind}({parameters(used)}) : {stores} {{}}"] if used else []
    scope.unit.declare(braced(f"struct {kind}", fields + start + braced(f"~{kind}()", code), ";"))
    return kind, arguments(used)


@carrier(2, throws=False)
def destructor(scope: Scope, code: Code) -> Code:
    kind, given = guard_class(scope, code)
    return braced("", [f"{kind} {scope.unit.name('guard')}{{{given}}};"])


@carrier(0.3, throws=False)
def map_erase(scope: Scope, code: Code) -> Code:
    kind, given = guard_class(scope, code)
    jobs = scope.unit.name("jobs")
    return [
        f"std::map<int, {kind}> {jobs};",
        f"{jobs}.try_emplace({', '.join(filter(None, ['1', given]))});",
        f"{jobs}.erase(1);",
    ]


@carrier(0.25, throws=False)
def pointer_reset(scope: Scope, code: Code) -> Code:
    kind, given = guard_class(scope, code)
    name = scope.unit.name("guard")
    return [f"std::unique_ptr<{kind}> {name}(new {kind}({given}));", f"{name}.reset();"]


@carrier(2)
def virtual(scope: Scope, code: Code) -> Code:
    unit, used = scope.unit, scope.used_in(code)
    base, kind, name = unit.name("Stage"), unit.name("Concrete"), unit.name("stage")
    signature = f"void run({parameters(used)})"
    unit.declare([f"struct {base} {{ virtual {signature} = 0; }};"])
    unit.declare(braced(f"struct {kind} : {base}", braced(f"{signature} override", code), ";"))
    return [f"{kind} {name};", f"static_cast<{base} &>({name}).run({arguments(used)});"]


@carrier(2)
def lambda_(scope: Scope, code: Code) -> Code:
    name = scope.unit.name("act")
    return [*braced(f"auto {name} = [&]", code, ";"), f"{name}();"]


@carrier(1.5)
def std_function(scope: Scope, code: Code) -> Code:
    name = scope.unit.name("act")
    return [*braced(f"std::function<void()> {name} = [&]", code, ";"), f"{name}();"]


@carrier(0.7)
def callback_list(scope: Scope, code: Code) -> Code:
    name = scope.unit.name("hooks")
    return [
        f"std::vector<std::function<void()>> {name};",
        *braced(f"{name}.push_back([&]", code, ");"),
        f"for (auto &hook : {name}) hook();",
    ]


@carrier(0.5)
def callback_map(scope: Scope, code: Code) -> Code:
    name = scope.unit.name("hooks")
    return [
        f"std::map<int, std::function<void()>> {name};",
        *braced(f"{name}[4] = [&]", code, ";"),
        f"{name}.at(4)();",
    ]


@carrier(1.5)
def function_table(scope: Scope, code: Code) -> Code:
    name, used = scope.outline("step", code)
    kind, table = scope.unit.name("Operations"), scope.unit.name("operations")
    scope.unit.declare([f"struct {kind} {{ void (*run)({parameters(used)}); }};"])
    if scope.concurrent or scope.chance("local-table", 0.5):
        return [f"{kind} {table} = {{{name}}};", f"{table}.run({arguments(used)});"]
    scope.unit.variable(f"{kind} {table}")
    scope.unit.preamble.append(f"{table}.run = {name};")
    return [f"{table}.run({arguments(used)});"]


@carrier(0.7)
def bind(scope: Scope, code: Code) -> Code:
    name, used = scope.outline("step", code)
    bound = [f"std::ref({each.name})" if "&" in each.parameter else each.name for each in used]
    return [f"std::bind({', '.join([name, *bound])})();"]


@carrier(0.5)
def invoke(scope: Scope, code: Code) -> Code:
    return braced("std::invoke([&]", code, ");")


@carrier(0.7, throws=False)
def call_once(scope: Scope, code: Code) -> Code:
    if scope.concurrent:
        return invoke(scope, code)
    name = scope.unit.name("once")
    return [f"std::once_flag {name};", *braced(f"std::call_once({name}, [&]", code, ");")]


@carrier(0.5)
def visit(scope: Scope, code: Code) -> Code:
    return braced("std::visit([&](int)", code, ", std::variant<int, char>(1));")


@carrier(0.7)
def for_each(scope: Scope, code: Code) -> Code:
    name = scope.unit.name("one")
    return [
        f"int {name}[1] = {{}};",
        *braced(f"std::for_each({name}, {name} + 1, [&](int)", code, ");"),
    ]


@carrier(0.7, returns=False)
def accumulate(scope: Scope, code: Code) -> Code:
    name = scope.unit.name("one")
    head = f"(void)std::accumulate({name}, {name} + 1, 0, [&](int, int)"
    return [f"int {name}[1] = {{}};", *braced(head, [*code, "return 0;"], ");")]


@carrier(0.4, throws=False)
def shared_deleter(scope: Scope, code: Code) -> Code:
    return braced("std::shared_ptr<void>(nullptr, [&](void *)", code, ");")


@carrier(0.4, throws=False)
def cleanup_attribute(scope: Scope, code: Code) -> Code:
    kind, finish, used = scope.unit.name("Task"), scope.unit.name("finish"), scope.used_in(code)
    fields = [f"{each.parameter};" for each in used]
    scope.unit.declare(braced(f"struct {kind}", [*fields, *braced("void run()", code)], ";"))
    scope.unit.function(scope.dice, f"void {finish}({kind} *task)", ["task->run();"])
    name = scope.unit.name("guard")
    # On one line, since the compiler puts the call at the brace and the linter at the variable.
    return [f"{{ __attribute__((cleanup({finish}))) {kind} {name}{{{arguments(used)}}}; }}"]


@carrier(1.2, returns=False)
def catch(scope: Scope, code: Code) -> Code:
    scope.unit.declare_once(["struct Retry {};"])
    if scope.unit.first_use("attempt"):
        scope.unit.function(scope.dice, "void attempt()", ["throw Retry();"])
    return ["try {", "attempt();", *braced("} catch (const Retry &)", code)]


@carrier(1.2)
def library_callback(scope: Scope, code: Code) -> Code:
    return braced("vendor::forEach(1, [&](int)", code, ");")


def on_same_device(scope: Scope, code: Code) -> Code:
    """A new thread starts on device 0."""
    select = [scope.unit.check(f"cudaSetDevice({scope.device})")]
    return code if scope.device == "0" else select + code


@carrier(0.7, throws=False)
def thread(scope: Scope, code: Code) -> Code:
    return braced("std::thread([&]", on_same_device(scope, code), ").join();")


@carrier(0.2, throws=False)
def waiting_thread(scope: Scope, code: Code) -> Code:
    lock, signal, go, worker = map(scope.unit.name, ("lock", "signal", "go", "worker"))
    wait = f"{{ std::unique_lock<std::mutex> held({lock}); while (!{go}) {signal}.wait(held); }}"
    return [
        f"std::mutex {lock};",
        f"std::condition_variable {signal};",
        f"bool {go} = false;",
        *braced(f"std::thread {worker}([&]", [wait, *on_same_device(scope, code)], ");"),
        f"{{ std::lock_guard<std::mutex> held({lock}); {go} = true; }}",
        f"{signal}.notify_one();",
        f"{worker}.join();",
    ]


@carrier(0.08, throws=False)
def async_(scope: Scope, code: Code) -> Code:
    return braced("std::async(std::launch::async, [&]", on_same_device(scope, code), ").get();")


@carrier(0.08, throws=False)
def packaged_task(scope: Scope, code: Code) -> Code:
    name = scope.unit.name("task")
    return [*braced(f"std::packaged_task<void()> {name}([&]", code, ");"), f"{name}();"]
