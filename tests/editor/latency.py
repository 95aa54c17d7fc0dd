"""Times a keystroke: `python latency.py BP MODEL.bp…` edits each model and asks for completion."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 21


def keystrokes(bp: str, model: Path) -> list[float]:
    """The seconds from each edit to the answer, which needs a whole new check."""
    with subprocess.Popen(
        [bp, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:

        def send(**message: object) -> None:
            assert server.stdin and server.stdout
            body = json.dumps(message).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()
            while "id" in message:
                length = int(server.stdout.readline().split(b":")[1])
                if "result" in json.loads(server.stdout.read(length + len("\r\n"))):
                    break

        text = model.read_text(encoding="utf-8") + "\nquestions { q = P("
        document = {"uri": model.resolve().as_uri(), "languageId": "bp", "version": 1}
        end = {"line": text.count("\n"), "character": 999}
        change = {"range": {"start": end, "end": end}, "text": "a"}
        params = {"textDocument": document, "contentChanges": [change], "position": end}
        send(id=0, method="initialize", params={})
        send(
            method="textDocument/didOpen",
            params={"textDocument": {**document, "text": text}},
        )
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            send(method="textDocument/didChange", params=params)
            send(id=0, method="textDocument/completion", params=params)
            times.append(time.perf_counter() - start)
        send(id=0, method="shutdown")
        return times


if __name__ == "__main__":
    for name in sys.argv[2:]:
        median = statistics.median(keystrokes(sys.argv[1], Path(name)))
        print(f"{name}: {1000 * median:.1f} ms")
