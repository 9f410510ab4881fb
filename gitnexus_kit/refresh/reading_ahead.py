"""Reads a large checkout in the background, so that a question costs only what it touches.

It fills the word table, and parses every file into the cache of outlines. Both are by content, and
both only save time: until they are there, questions read and parse what they need.
"""

from __future__ import annotations

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from filelock import FileLock

from gitnexus_kit.analysis.search import family_used_by
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git import trees
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.refresh import session
from gitnexus_kit.state import events, layout
from gitnexus_kit.symbols import word_table
from gitnexus_kit.symbols.outlines import Outliner

MOST_FILES = 20_000  # that are parsed ahead; the cache has room for about as many

_FILES_PER_PARSER = 200
_SECONDS_PER_PARSER = 600
_TOLERATED_UNKNOWN_FILES = 200  # each search reads these, which costs less than a new table
_NICENESS = 10


def main(root: str) -> None:
    repo = git_repo.find(root)
    if repo is None or repo.root != root:
        return
    if sys.platform != "win32":
        os.nice(_NICENESS)
    lock = FileLock(layout.READING_LOCK.of(repo))
    try:
        if session.take(lock):  # it is held until this process ends
            read(repo)
    except Exception as error:
        events.record_error(repo, "reading ahead", error)


def read(repo: Repo) -> None:
    tree = trees.WorkingTree(repo.root)
    object_ids = {path: key for path, key in trees.stored_ids(tree).items() if family_used_by(path)}
    known = set(word_table.WordTable(repo).object_ids)
    unknown = sorted(path for path, key in object_ids.items() if key not in known)
    # What the table knows has been parsed, since the table is written last.
    batches = [
        unknown[start : start + _FILES_PER_PARSER]
        for start in range(0, min(len(unknown), MOST_FILES), _FILES_PER_PARSER)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as threads:  # each waits for a process of its own
        list(threads.map(partial(_parse, repo, tree), batches))
    if len(unknown) > _TOLERATED_UNKNOWN_FILES:
        contents = tree.read(object_ids)
        word_table.write(
            repo, ((object_ids[path], data) for path, data in contents if isinstance(data, bytes))
        )


def _parse(repo: Repo, tree: trees.Tree, paths: list[str]) -> None:
    with Outliner(repo, time.monotonic() + _SECONDS_PER_PARSER) as outliner:
        for path, content in tree.read(paths):
            if isinstance(content, bytes):
                outliner.outline(path, content)


if __name__ == "__main__":
    main(*sys.argv[1:])
