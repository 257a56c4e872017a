#!/usr/bin/env python3
"""Times `crowc lsp` on a project of 20,000 lines: benches/editor.py target/release/crowc

Every edit is to the root module, so the whole project is checked each time.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

MODULES, UNITS, ROUNDS = 20, 50, 50
UNIT = """\
export struct Stock# { name: str, counts: [int], level: Option[int] }
/// Adds a count.
export func (Stock#) add(count: int) { self.counts.push(count * 2 + #) }
export func total#(limit: int) -> i64 {
  var stock = Stock#{name: "item #"}
  var sum: i64 = 0
  loop i in 0..limit {
    if i % 3 == 0 && sum < 1000 { stock.add(i) } else { sum += max(i, #) }
  }
  loop count in &stock.counts {
    count += 1
    sum += count
  }
  match stock.level {
    case .Some(level) if level > 0 { println("{stock.name}: {level}") }
    case _ { sum -= stock.counts.len() }
  }
  return sum
}

"""
Json = dict[str, Any]


class Server:
    def __init__(self, crowc: str) -> None:
        self.process = subprocess.Popen([crowc, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def send(self, method: str, params: Json | None, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def receive(self) -> Json:
        length = int(self.output.readline().split()[1])
        self.output.readline()
        return json.loads(self.output.read(length))

    def ask(self, method: str, params: Json | None) -> Any:
        self.send(method, params, id=1)
        return self.receive()["result"]


def write_project(folder: Path) -> str:
    """Writes the modules, and returns the root's text."""
    for module in range(MODULES):
        (folder / f"part{module}.crow").write_text("".join(UNIT.replace("#", str(n)) for n in range(UNITS)))
    imports = "".join(f'import "part{module}"\n' for module in range(MODULES))
    return "func main() { _ = part0.total0(1) }\n" + imports


def measure(name: str, action: Callable[[int], object]) -> None:
    times = []
    for turn in range(ROUNDS):
        start = time.perf_counter()
        assert action(turn), name
        times.append((time.perf_counter() - start) * 1000)
    print(f"{name:20} median {statistics.median(times):6.1f} ms   slowest {max(times):6.1f} ms")


def main(crowc: str, folder: Path) -> None:
    text, server = write_project(folder), Server(crowc)
    document = {"uri": (folder / "main.crow").as_uri()}
    server.ask("initialize", {"rootUri": folder.as_uri(), "capabilities": {}})
    server.send("textDocument/didOpen", {"textDocument": {**document, "languageId": "crow", "version": 0, "text": text}})
    assert not server.receive()["params"]["diagnostics"]

    def edit(turn: int) -> bool:
        mistakes = (turn + 1) % 2
        change = {"text": text.replace("(1)", "(true)", mistakes)}
        server.send("textDocument/didChange", {"textDocument": {**document, "version": turn + 1}, "contentChanges": [change]})
        return len(server.receive()["params"]["diagnostics"]) == mistakes

    at = {"textDocument": document, "position": {"line": 0, "character": text.index("total0")}}
    measure("edit to diagnostics", edit)
    measure("hover", lambda _: server.ask("textDocument/hover", at))
    measure("completion", lambda _: server.ask("textDocument/completion", at))
    measure("references", lambda _: server.ask("textDocument/references", {**at, "context": {"includeDeclaration": True}}))
    measure("rename", lambda _: server.ask("textDocument/rename", {**at, "newName": "fresh"}))
    server.ask("shutdown", None)
    server.send("exit", None)
    server.process.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
