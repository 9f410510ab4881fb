"""Stands in for `gitnexus analyze` during a replayed day: day_indexer.py FOLDER analyze [--force].

It brings the hashes in a real index's metadata up to date, and logs the run in FOLDER/runs. In the
kit's symbol table, each changed file gets the definitions of its outline, and keeps the links whose
ends are still there. New links are not added, and the graph itself is left alone.
"""

import hashlib
import json
import sys
import time
from datetime import datetime, timezone
from pathlib import Path

from gitnexus_kit import settings
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table
from gitnexus_kit.symbols.outline import Outline
from gitnexus_kit.symbols.outlines import Outliner

_OUTLINE_SECONDS = 120


def analyze(folder):
    repo = git_repo.find(".")
    (index,) = indexes_in_use(repo, settings.load(repo))
    changed = set(index.stat_cache(always_scan=True).all_differences())
    stamp = datetime.now(timezone.utc).isoformat()
    symbols = table.open_latest(repo, index.name).whole()
    table.write_table(repo, index.name, stamp, _brought_up_to_date(repo, symbols, changed))
    file = Path(".gitnexus/gitnexus.json")
    metadata = json.loads(file.read_text())
    hashes = {}
    for path in map(Path, {*metadata["fileHashes"], *changed}):
        if path.is_file():
            hashes[path.as_posix()] = hashlib.sha256(path.read_bytes()).hexdigest()
    metadata.update(fileHashes=hashes, indexedAt=stamp, lastCommit=git_repo.head_commit(repo))
    file.write_text(json.dumps(metadata))
    with open(folder / "runs", "a") as log:
        print(json.dumps({"files": len(changed)}), file=log)


def _brought_up_to_date(repo, symbols, changed):
    with Outliner(repo, time.monotonic() + _OUTLINE_SECONDS) as outliner:
        defined_in = {path: _definitions(outliner, path) for path in changed}

    def line_now(path, name, line):
        """None if that end of a link is gone."""
        if path not in changed:
            return line
        if not name:
            return 0 if Path(path).exists() else None
        lines = [row.start_line for row in defined_in[path] if row.name == name]
        return min(lines, key=lambda start: abs(start - line), default=None)

    links = []
    for link in symbols.links:
        source = line_now(link.source_path, link.source_name, link.source_line)
        target = line_now(link.target_path, link.target_name, link.target_line)
        if source is not None and target is not None:
            links.append(link._replace(source_line=source, target_line=target))
    definitions = [row for row in symbols.definitions if row.path not in changed]
    for rows in defined_in.values():
        definitions += rows
    return table.Symbols(definitions, links)


def _definitions(outliner, path):
    outline = outliner.outline(path, Path(path).read_bytes()) if Path(path).is_file() else None
    if not isinstance(outline, Outline):
        return []
    return [
        table.Defined(each.name, each.kind.value, path, each.name_line, each.last_line)
        for each in outline.definitions
    ]


if __name__ == "__main__":
    folder, command, *_ = sys.argv[1:]
    if command != "analyze":
        sys.exit(f"the stand-in has no {command} command")
    analyze(Path(folder))
