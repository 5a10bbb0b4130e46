"""Just enough of an editor to talk to a language server."""

import json
import subprocess
from pathlib import Path
from typing import Any


class Client:
    def __init__(self, command: list[str], initialize: bool = True) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if initialize:
            self.send("initialize", {"capabilities": {}}, id=0)
            self.receive()
            self.send("initialized", {})

    def write(self, body: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def send(self, method: str, params: object, **more: int) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        self.write(json.dumps(message, ensure_ascii=False).encode(errors="surrogateescape"))

    def receive(self) -> Any:
        assert self.process.stdout
        header = self.process.stdout.readline()
        if not header:
            raise EOFError("the language server has ended")
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(int(header.split(b":")[1])))

    def open(self, file: Path, text: str) -> None:
        document = {"uri": file.as_uri(), "languageId": "cuda", "version": 1, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})

    def change(self, file: Path, version: int, text: str) -> None:
        document = {"uri": file.as_uri(), "version": version}
        changes = [{"text": text}]
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def leave(self) -> int:
        """Returns the server's exit status."""
        self.send("shutdown", None, id=-1)
        while self.receive().get("id") != -1:
            pass
        self.send("exit", None)
        return self.process.wait()
