"""open.py FILE [OPTION...]: prints the code actions that the language server has for a file."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "benchmark"))
from language_client import Client  # noqa: E402

source = Path(sys.argv[1]).absolute()
server = Client(["xfer-tidy", "--lsp", *sys.argv[2:]])
server.open(source, source.read_text())
server.receive()
everywhere = {"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}}
document = {"uri": source.as_uri()}
request = {"textDocument": document, "range": everywhere, "context": {"diagnostics": []}}
server.send("textDocument/codeAction", request, id=1)
for action in server.receive()["result"]:
    print(action["title"])
assert server.leave() == 0
