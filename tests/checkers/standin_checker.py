"""A language server with one fault. Without one, every name leads to line 1 of lib.py."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

FAULT = sys.argv[1]
OUT = sys.stdout.buffer


def log(event, pid=None):
    with open(Path.home() / "checker.log", "a") as file:
        file.write(json.dumps({"event": event, "pid": pid or os.getpid()}) + "\n")


def send(**message):
    body = json.dumps(message).encode()
    OUT.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    OUT.flush()


def messages():
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        yield json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def start_child(code):
    log("child", subprocess.Popen([sys.executable, "-ISc", code], stdin=subprocess.DEVNULL).pid)


def misbehave():
    if FAULT == "crash":
        os.abort() if os.name == "nt" else os.kill(os.getpid(), 9)
    if FAULT == "hang":
        start_child("import time; time.sleep(600)")
    if FAULT == "memory":
        start_child("import time; held = b'x' * 300_000_000; time.sleep(600)")
    while FAULT == "flood":
        send(method="window/logMessage", params={"message": "x" * 10_000})
    while FAULT == "flood of requests":
        send(id=1, method="workspace/configuration", params={"items": []})
    while FAULT == "endless line":
        OUT.write(b"x" * 10_000)
    written = {
        "huge": b"Content-Length: 99999999999\r\n\r\n",
        "garbage": b"Usage: checker [options]\n",
        "no object": b"Content-Length: 2\r\n\r\n[]",
        "deep": b"Content-Length: 200000\r\n\r\n" + b"[" * 200_000,
    }
    OUT.write(written.get(FAULT, b""))
    OUT.flush()
    if FAULT in ("hang", "memory", *written):
        time.sleep(600)


log("start")
if FAULT == "deaf":
    time.sleep(600)
asked = 0
for message in messages():
    method, number = message.get("method"), message.get("id")
    if method == "initialize":
        root = message["params"]["rootUri"]
        while FAULT == "slow" and not (Path.home() / "go on").exists():
            time.sleep(0.02)
        if FAULT == "refuse":
            send(id=number, error={"code": 1, "message": "no licence"})
        else:
            send(id=number, result={"capabilities": {}})
    elif method == "textDocument/definition":
        log("asked")
        asked += 1
        misbehave()
        span = {"start": {"line": 0, "character": 4}}
        result = {"targetUri": f"{root}/lib.py", "targetSelectionRange": span}
        if FAULT == "one answer" and asked > 1:
            continue
        if FAULT == "overtaken":
            send(id=number, error={"code": -32801, "message": "content modified"})
        elif FAULT == "loading" and asked == 1:
            send(method="$/progress", params={"token": 1, "value": {"kind": "begin"}})
            send(id=number, result=None)
            send(method="$/progress", params={"token": 1, "value": {"kind": "end"}})
        else:
            odd = {"knows nothing": None, "odd answer": [result, {"uri": 1}]}
            send(id=number, result=odd.get(FAULT, [result]))
