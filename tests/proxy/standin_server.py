"""A stand-in engine whose MCP server misbehaves on request. It speaks lines only.

Every line that it receives is added to `~/server.log`. A request's arguments steer the reply:

    text, result, error   what to answer; `repeat` multiplies the text
    raw                   a line to write as the whole reply; `banner`, one to write before it
    hold                  answer once this path exists
    die                   write this to stderr and exit 3
    child                 start a process that ignores SIGTERM, and answer with its id
    deaf                  from now on ignore SIGTERM and the end of the input
"""

import json
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

WRITING = threading.Lock()
DEAF = threading.Event()
CLOSED = {"type": "object", "additionalProperties": False}
PAGES = {
    None: {"tools": [{"name": "impact", "inputSchema": {}}], "nextCursor": "2"},
    "2": {"tools": [{"name": "trace", "inputSchema": {}, "outputSchema": CLOSED}]},
}


def write(line):
    with WRITING:
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()


def answer(request, orders):
    while os.path.exists(Path.home()) and not os.path.exists(orders.get("hold", "/")):
        time.sleep(0.02)
    text = orders.get("text", "answer") * orders.get("repeat", 1)
    if "child" in orders:
        text = str(subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 600"]).pid)
    if "die" in orders:
        print(orders["die"], file=sys.stderr, flush=True)
        os._exit(3)
    if "banner" in orders:
        write(orders["banner"])
    if "raw" in orders:
        return write(orders["raw"])
    params = request.get("params", {})
    result = {
        "tools/call": {"content": [{"type": "text", "text": text}], **orders.get("result", {})},
        "resources/read": {"contents": [{"uri": params.get("uri"), "text": "in src/db.py"}]},
        "tools/list": PAGES.get(params.get("cursor")),
    }.get(request["method"], {"pid": os.getpid(), "cwd": os.getcwd()})
    outcome = {"error": orders["error"]} if "error" in orders else {"result": result}
    return write(json.dumps({**outcome, "jsonrpc": "2.0", "id": request["id"]}))


def serve():
    with open(Path.home() / "server.log", "ab", buffering=0) as log:
        for line in sys.stdin:  # text mode, which also ends a line at a carriage return
            log.write(line.encode())
            message = json.loads(line)
            orders = message.get("params", {}).get("arguments", {})
            if "deaf" in orders:
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                DEAF.set()
            if "id" in message and "method" in message:
                threading.Thread(target=answer, args=(message, orders)).start()
    if DEAF.is_set():
        time.sleep(600)
    os._exit(0)  # as real servers do, it drops what is unfinished


if sys.argv[1] == "mcp":
    serve()
else:
    runpy.run_path(str(Path(__file__).parents[1] / "support" / "standin.py"), run_name="__main__")
