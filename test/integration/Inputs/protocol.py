"""Talks to the language server in a directory that holds loop.cu and the app."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "benchmark"))
from language_client import Client  # noqa: E402

source = Path("loop.cu").absolute()
text = source.read_text()
uri = source.as_uri()
# The preprocessor would need years for this.
endless = "#if __INCLUDE_LEVEL__ < 99\n#include __FILE__\n#include __FILE__\n#endif\n"
everywhere = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
actions = {"textDocument": {"uri": uri}, "range": everywhere, "context": {"diagnostics": []}}


def await_job():
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children")
    while not (jobs := children.read_text().split()):
        time.sleep(0.01)
    return int(jobs[0])


def published():
    news = server.receive()["params"]
    return news["version"], [each.get("code", each["message"]) for each in news["diagnostics"]]


def refusal():
    answer = server.receive()
    return answer["id"], answer["error"]["code"]


# Before `initialize` a request is refused, and a notification is dropped.
server = Client(["xfer-tidy", "--lsp"], initialize=False)
server.open(source, text)
for number, method in enumerate(("textDocument/codeAction", "shutdown")):
    server.send(method, actions, id=number)
    assert refusal() == (number, -32002)
server.send("initialize", {"capabilities": {}}, id=2)
assert server.receive()["result"]["capabilities"]
server.send("initialize", {"capabilities": {}}, id=3)
assert refusal() == (3, -32600)
server.send("textDocument/codeAction", actions, id=4)
assert server.receive()["result"] == []

# So it is after `shutdown`.
server.send("shutdown", None, id=5)
assert server.receive() == {"jsonrpc": "2.0", "id": 5, "result": None}
server.open(source, text)
for number, method in enumerate(("textDocument/codeAction", "shutdown", "initialize")):
    server.send(method, actions, id=number)
    assert refusal() == (number, -32600)
server.send("exit", None)
assert server.process.stdout.read() == b"" and server.process.wait() == 0

server = Client(["xfer-tidy", "--lsp"], initialize=False)
server.send("exit", None)
assert server.process.wait() == 1

server = Client(["xfer-tidy", "--lsp", "--timeout=60"])

# An edit ends the stale work, and refuses the request that waited for it.
server.open(source, endless)
server.send("textDocument/codeAction", actions, id=1)
stale = await_job()
server.change(source, 2, text)
assert server.receive()["error"]["code"] == -32801
assert published() == (2, ["xfer-alloc-in-loop"])
assert not Path(f"/proc/{stale}").exists()
server.send("textDocument/codeAction", actions, id=2)
assert server.receive()["result"][-1]["title"] == "suppress xfer-alloc-in-loop here"

# A request may hold the diagnostics of other tools, in any shape, and name any document.
theirs = [
    {"range": everywhere, "message": "a", "code": 7, "tags": [1, 9], "data": None, "severity": 9},
    {"range": everywhere, "message": {"kind": "markdown", "value": "b"}, "source": None},
    {"message": "c", "relatedInformation": [{"location": {"uri": "untitled:1"}, "message": ""}]},
]
for kinds, found in (None, True), (["source", ""], True), (["refactor"], False):
    context = {"diagnostics": theirs, "only": kinds, "triggerKind": 2}
    server.send("textDocument/codeAction", {**actions, "context": context}, id=2)
    assert bool(server.receive()["result"]) == found
server.send("textDocument/codeAction", {**actions, "textDocument": {"uri": "untitled:1"}}, id=2)
assert server.receive()["result"] == []
server.send("textDocument/codeAction", {"range": everywhere}, id=2)
assert refusal() == (2, -32602)

# A job that dies costs one answer, which does not look clean.
server.change(source, 3, endless)
server.send("no/such/method", {}, id=3)
assert server.receive()["error"]["code"] == -32601
os.kill(await_job(), signal.SIGKILL)
assert published() == (3, ["the analysis of this file crashed"])

# Neither do bad messages or stray bytes end the server.
for message, expected in (
    (b"{not JSON", (None, -32700)),
    (b"[]", (None, -32600)),
    (b"7", (None, -32600)),
    (b'{"jsonrpc": "2.0"}', (None, -32600)),
    (b'{"jsonrpc": "2.0", "id": "a"}', ("a", -32600)),
    (b'{"jsonrpc": "2.0", "id": 8, "method": 1}', (8, -32600)),
    (b'{"jsonrpc": "2.0", "id": [], "method": "shutdown"}', (None, -32600)),
    (b'{"id": 9, "method": "shutdown"}', (9, -32600)),
):
    server.write(message)
    assert refusal() == expected, message
server.write(b'{"jsonrpc": "2.0", "id": 1, "result": null}')
server.send("$/cancelRequest", {"id": 1})
server.send("textDocument/didChange", {"textDocument": 7})
server.change(source, 4, "// \udce9\n" + text)
assert published() == (4, ["xfer-alloc-in-loop"])

# A config is read anew, and its errors show.
Path(".xfer-tidy").write_text("no-such-key: 1\n")
server.send("workspace/didChangeWatchedFiles", {"changes": []})
assert "no-such-key" in published()[1][0]

server.send("textDocument/didClose", {"textDocument": {"uri": uri}})
assert server.receive()["params"] == {"uri": uri, "diagnostics": []}
assert server.leave() == 0

# A finding that stands in another file shows at its note in this one.
Path(".xfer-tidy").unlink()
subprocess.run(["sh", Path(__file__).with_name("database.sh"), "main.cpp", "buffer.cpp"])
server = Client(["xfer-tidy", "--lsp", "--whole-program"])
callee = Path("buffer.cpp").absolute()
server.open(callee, callee.read_text().replace("cudaMallocHost(&Buffer, ", "Buffer = malloc("))
(found,) = server.receive()["params"]["diagnostics"]
assert found["range"]["start"]["line"] == 6 and found["message"].startswith("in main.cpp: ")
assert server.leave() == 0
