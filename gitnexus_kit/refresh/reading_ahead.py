"""Reads a large checkout in the background, so that a question costs only what it touches.

It parses every file into the cache of outlines, fills the word table from them, and works out what
a large drift does to each graph. All of it only saves time: until it is there, questions read,
parse and compare what they need.
"""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Iterator

from filelock import FileLock

from gitnexus_kit import settings
from gitnexus_kit.analysis.search import family_used_by
from gitnexus_kit.freshness import before_run, graph_drift
from gitnexus_kit.freshness.drift_comparison import FEW_CHANGED_FILES
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git import trees
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.refresh import session
from gitnexus_kit.state import events, files, layout
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols import word_table
from gitnexus_kit.symbols.outline import Outline
from gitnexus_kit.symbols.outlines import Outliner

MOST_FILES = 100_000  # the cache has room for the outlines of about as many

_FILES_AT_ONCE = 500
_TOLERATED_UNKNOWN_FILES = 200  # each search reads these, which costs less than a new table
_NICENESS = 10
_SECONDS_FOR_DRIFT = 600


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
            compare_drift(repo)
    except Exception as error:
        events.record_error(repo, "reading ahead", error)


def read(repo: Repo) -> None:
    tree = trees.WorkingTree(repo.root)
    stored = [pair for pair in sorted(trees.stored_ids(tree).items()) if family_used_by(pair[0])]
    object_ids = dict(stored[:MOST_FILES])
    known = set(word_table.WordTable(repo).keys)
    unknown = {
        path: object_id
        for path, object_id in object_ids.items()
        if word_table.key_of(path, object_id) not in known
    }
    with Outliner(repo, math.inf, most_parsers=sys.maxsize) as outliner:
        if len(unknown) > _TOLERATED_UNKNOWN_FILES:
            word_table.write(repo, _parsed(tree, object_ids, outliner))
        else:
            list(_parsed(tree, unknown, outliner))


def compare_drift(repo: Repo) -> None:
    """After a pull, the calls up to the next edit then find their corrections in the cache."""
    current = settings.load(repo)
    for index in indexes_in_use(repo, current) if mode_of(current).corrects else ():
        inspection, until = index.inspect(), time.monotonic() + _SECONDS_FOR_DRIFT
        if files.is_locked(layout.RUN_LOCK.of(repo, index.name)):
            inspection = before_run.inspect(index, until) or inspection
        freshness, stat_cache = inspection.freshness, inspection.stat_cache
        is_large = FEW_CHANGED_FILES < len(freshness.drifting) <= graph_drift.MOST_FILES
        if not (is_large and stat_cache and stat_cache.has_digests):
            continue
        table = inspection.earlier.table if inspection.earlier else None
        table = table or symbol_table.open_table(repo, index.name, stat_cache.info.stamp)
        if table:
            graph_drift.of(stat_cache, freshness, table, until, is_for_question=False)


def _parsed(
    tree: trees.Tree, object_ids: dict[str, str], outliner: Outliner
) -> Iterator[word_table.Entry]:
    paths = list(object_ids)
    for start in range(0, len(paths), _FILES_AT_ONCE):
        batch = tree.read(paths[start : start + _FILES_AT_ONCE])
        contents = {path: content for path, content in batch if isinstance(content, bytes)}
        for path, result in outliner.outlines(contents).items():
            outline = result if isinstance(result, Outline) else None
            yield word_table.Entry(path, object_ids[path], contents[path], outline)


if __name__ == "__main__":
    main(*sys.argv[1:])
