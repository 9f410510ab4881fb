"""Writes what the kit reads of an index, without running the engine. No server can use it."""

import hashlib
import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path


def write_gitnexus(root, paths):
    """It also enters the checkout in the registry under HOME."""
    root, folder = _folder(root, ".gitnexus")
    hashes = _digests(root, paths, "sha256")
    metadata = {
        "lastCommit": _head(root),
        "indexedAt": datetime.now(timezone.utc).isoformat()[:-6] + "Z",
        "stats": {"files": len(hashes), "nodes": len(hashes), "embeddings": len(hashes)},
        "fileHashes": hashes,
    }
    (folder / "lbug").write_text("graph")
    (folder / "gitnexus.json").write_text(json.dumps(metadata))
    registry = Path(os.environ.get("GITNEXUS_HOME") or Path.home() / ".gitnexus") / "registry.json"
    registry.parent.mkdir(parents=True, exist_ok=True)
    known = json.loads(registry.read_text()) if registry.exists() else []
    entry = {"name": root.name, "path": str(root), "storagePath": str(folder)}
    registry.write_text(json.dumps([*(e for e in known if e["path"] != str(root)), entry]))


def write_graphify(root, paths):
    root, folder = _folder(root, "graphify-out")
    graph = {"graph": {"schema_version": 1}, "nodes": [], "links": []}
    (folder / "graph.json").write_text(json.dumps({**graph, "built_at_commit": _head(root)}))
    rows = {
        path: {"mtime": (root / path).stat().st_mtime, "seen": time.time(), "ast_hash": digest}
        for path, digest in _digests(root, paths, "md5").items()
    }
    (folder / "manifest.json").write_text(json.dumps(rows))
    state = {"graph_size": (folder / "graph.json").stat().st_size}
    (folder / ".graphify_build_state.json").write_text(json.dumps(state))


def write_code_review_graph(root, paths):
    root, folder = _folder(root, ".code-review-graph")
    (folder / "graph.db").unlink(missing_ok=True)
    metadata = {
        "schema_version": "13",
        "build_state": "complete",
        "git_head_sha": _head(root),
        "last_updated": time.strftime("%Y-%m-%dT%H:%M:%S"),
    }
    rows = [
        ((root / path).as_posix(), digest, time.time())
        for path, digest in _digests(root, paths, "sha256").items()
    ]
    with closing(sqlite3.connect(folder / "graph.db")) as database:
        database.executescript(
            """PRAGMA journal_mode=WAL;
            CREATE TABLE metadata (key TEXT PRIMARY KEY, value TEXT);
            CREATE TABLE nodes (kind TEXT, file_path TEXT, file_hash TEXT, updated_at REAL);
            CREATE TABLE edges (kind TEXT);"""
        )
        database.executemany("INSERT INTO metadata VALUES (?, ?)", metadata.items())
        database.executemany("INSERT INTO nodes VALUES ('File', ?, ?, ?)", rows)
        database.commit()


# Each takes a checkout, and the relative paths of the files that the index is to hold.
WRITERS = {
    "gitnexus": write_gitnexus,
    "graphify": write_graphify,
    "code-review-graph": write_code_review_graph,
}


def _folder(root, name):
    root = Path(root).resolve()
    (root / name).mkdir(exist_ok=True)
    (root / name / ".gitignore").write_text("*\n")
    return root, root / name


def _digests(root, paths, algorithm):
    return {path: hashlib.new(algorithm, (root / path).read_bytes()).hexdigest() for path in paths}


def _head(root):
    command = ["git", "rev-parse", "-q", "--verify", "HEAD"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip()
