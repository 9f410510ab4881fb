"""A stand-in for `gitnexus analyze`, for faults, slowness and bulk cases.

It writes metadata in GitNexus's shape and no graph. `~/standin.json` asks for faults:

    hold      wait, after reading the files, for as long as this path exists
    pause     wait this many seconds instead
    fail      exit 1 with this message; `fail_embeddings` only when asked to embed
    idle      exit 0 and do nothing
    rehash    take the hashes again after the hold
    skip      paths that it never indexes
    metadata  fields to lay over the metadata
"""

import datetime
import hashlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

SKIPPED = {"vendor", "node_modules", "build", "dist", "__pycache__"}


def git(*arguments, stdin=b""):
    return subprocess.run(["git", *arguments], input=stdin, capture_output=True).stdout


def covered_files():
    paths = []
    for folder, folders, names in os.walk("."):
        folders[:] = [name for name in folders if name[0] != "." and name not in SKIPPED]
        paths += [os.path.join(folder, name)[2:] for name in names if name[0] != "."]
    listing = b"".join(os.fsencode(path) + b"\0" for path in paths)
    ignored = set(git("check-ignore", "--no-index", "-z", "--stdin", stdin=listing).split(b"\0"))
    return [path for path in paths if os.path.isfile(path) and os.fsencode(path) not in ignored]


def register():
    file = Path(os.environ.get("GITNEXUS_HOME") or Path.home() / ".gitnexus") / "registry.json"
    entries = json.loads(file.read_text()) if file.exists() else []
    root = Path.cwd()
    if all(entry["path"] != str(root) for entry in entries):
        entry = {"name": root.name, "path": str(root), "storagePath": str(root / ".gitnexus")}
        write(file, json.dumps([*entries, entry]))


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_name(f"{file.name}.{os.getpid()}")
    temporary.write_text(content)
    temporary.replace(file)


def analyze(arguments, faults):
    embeds = "--embeddings" in arguments and arguments[arguments.index("--embeddings") + 1] == "0"
    commit = git("rev-parse", "-q", "--verify", "HEAD").decode().strip()
    paths = [path for path in covered_files() if path not in faults.get("skip", ())]
    hashes = {path: hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths}
    if "--unlogged" not in arguments:
        run = {"argv": arguments, "pid": os.getpid(), "cwd": os.getcwd(), "env": dict(os.environ)}
        with open(Path.home() / "standin.log", "a") as log:
            log.write(json.dumps({**run, "nice": os.nice(0), "hashes": hashes}) + "\n")
    print("stand-in: indexing", flush=True)
    time.sleep(faults.get("pause", 0))
    while os.path.exists(faults.get("hold", "")):
        time.sleep(0.02)
    if failure := faults.get("fail") or (embeds and faults.get("fail_embeddings")):
        sys.exit(failure)
    if faults.get("idle"):
        return
    if faults.get("rehash"):  # as the real engine does: the hashes are read after the symbols
        hashes = {path: hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths}
    metadata = {
        "lastCommit": commit,
        "indexedAt": datetime.datetime.now(datetime.timezone.utc).isoformat()[:-6] + "Z",
        "stats": {"files": len(paths), "nodes": len(paths), "embeddings": len(paths) * embeds},
        "fileHashes": hashes,
        **({"pdg": {}} if "--pdg" in arguments else {}),
        **faults.get("metadata", {}),
    }
    write(Path(".gitnexus/.gitignore"), "*\n")
    write(Path(".gitnexus/lbug"), "graph")
    write(Path(".gitnexus/gitnexus.json"), json.dumps(metadata))
    register()


if __name__ == "__main__":
    if sys.argv[1] == "--version":
        print("1.6.12")
    elif sys.argv[1] == "analyze":
        orders = Path.home() / "standin.json"
        analyze(sys.argv[1:], json.loads(orders.read_text()) if orders.exists() else {})
    else:
        sys.exit(f"stand-in: no {sys.argv[1]} command")
