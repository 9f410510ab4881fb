"""The broken uses of some names that a branch and its uncommitted edits still hold.

It is asked after each question about callers, so it first looks, with two git calls, whether a
changed file has one of the names at all. Mostly none has.
"""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from gitnexus_kit import deadline, text
from gitnexus_kit.analysis import rules
from gitnexus_kit.analysis.breakage import Break, one_per_place
from gitnexus_kit.branch import surface
from gitnexus_kit.branch.breaks import Breaks, find_breaks
from gitnexus_kit.branch.unchecked import Unchecked
from gitnexus_kit.checkers import Pool
from gitnexus_kit.git import changed_blobs, commands, history
from gitnexus_kit.git.changed_blobs import ChangedBlob
from gitnexus_kit.git.repo import Repo, head_commit
from gitnexus_kit.git.runner import GitError
from gitnexus_kit.git.trees import CommitTree, WorkingTree
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import clone_cache, files, wired_files

_WILDCARD = re.compile(r"\b(?:import|export|use)\b.*\*")
_TYPE_WITH_BASES = re.compile(r"\b(?:class|interface)\s+(\w+)(?:\s*\(|.*(?:\bextends\b|:\s*\w))")
_VERSION = re.compile(r"\d\.\d")
_ANY_NAME = "*"


class Texts(NamedTuple):
    path: str
    before: str | None  # None if it cannot be read
    after: str | None


def outstanding_breaks(
    repo: Repo, settings: Settings, seconds: float, names: Iterable[str], pool: Pool | None = None
) -> Breaks:
    """`names` are simple names, such as `send`. It returns within `seconds`, or raises GitError.

    The working tree is compared with the branch's base, and also with HEAD, since an edit can
    break what the branch itself has added.
    """
    until, wanted = time.monotonic() + seconds, set(names)
    try:
        commits = deadline.within(seconds, lambda: _commits_to_compare(repo, wanted))
    except deadline.OutOfTime:
        if time.monotonic() < until:  # the time that ran out is the caller's own
            raise
        return Breaks(is_out_of_time=True)
    if not commits:
        return Breaks()
    checkout = WorkingTree(repo.root, wired=wired_files.names(repo))
    found: list[Break] = []
    unchecked: dict[str, Unchecked] = {}
    is_out_of_time = False
    for commit in commits:
        base, left = CommitTree(repo.root, commit), until - time.monotonic()
        breaks = find_breaks(repo, settings, base, checkout, left, pool)
        found += [each for each in breaks.found if _is_about(each, wanted)]
        unchecked.update({file.path: file for file in breaks.may_hide_more})
        is_out_of_time = is_out_of_time or breaks.is_out_of_time
    return Breaks(tuple(one_per_place(found)), tuple(unchecked.values()), is_out_of_time)


def _is_about(broken: Break, names: set[str]) -> bool:
    return broken.name in names or any(symbol.name in names for symbol in broken.symbols)


def _commits_to_compare(repo: Repo, names: set[str]) -> list[str]:
    head = head_commit(repo)
    if head is None or not names:
        return []
    at_risk = names | {_ANY_NAME}
    base = _base(repo, head)
    if not at_risk.isdisjoint(_uncommitted_words(repo, head)):
        return list(dict.fromkeys((base, head)))
    if base != head and not at_risk.isdisjoint(_committed_words(repo, base, head)):
        return [base]
    return []


def _base(repo: Repo, head: str) -> str:
    """Finding it takes many git calls, so it is kept until a branch has moved."""

    def find() -> str:
        try:
            return history.merge_base(repo, history.default_branch(repo), head)
        except GitError:  # there is no default branch, or a shallow clone lacks its history
            return head

    branches = commands.run(repo.root, "for-each-ref", *history.DEFAULT_BRANCH_PATTERNS)
    return clone_cache.get(repo, "branch base", (head, branches), find)


def _committed_words(repo: Repo, base: str, head: str) -> set[str]:
    def read() -> Iterable[Texts]:
        changed = _changed(repo, "diff-tree", base, head)
        before = _texts(repo, [blob.before for blob in changed.values()])
        after = _texts(repo, [blob.after for blob in changed.values()])
        return map(Texts, changed, before, after)

    return _words(repo, "committed words", (base, head), read)


def _uncommitted_words(repo: Repo, head: str) -> set[str]:
    """A file that git does not know yet has taken nothing away."""
    at_head = {path: blob.before for path, blob in _changed(repo, "diff-index", head).items()}
    at_head = _unwatched(repo) | at_head
    if not at_head:
        return set()
    on_disk = [text.current_text(repo.root, path) for path in at_head]
    digest = hashlib.sha256(ascii((at_head, on_disk)).encode()).hexdigest()

    def read() -> Iterable[Texts]:
        return map(Texts, at_head, _texts(repo, list(at_head.values())), on_disk)

    return _words(repo, "uncommitted words", digest, read)


def _unwatched(repo: Repo) -> dict[str, str]:
    """The blobs of files whose edits git has been told not to list."""

    def find() -> dict[str, str]:
        tree = WorkingTree(repo.root)
        paths = filter(surface.matters, tree.unwatched)
        return {path: tree.entries[path].object_id for path in paths}

    index = os.path.join(repo.git_dir, "index")
    key = files.stat_data(os.stat(index)) if os.path.exists(index) else None
    return clone_cache.get(repo, "unwatched files", key, find)


def _words(repo: Repo, subject: str, key: object, read: Callable[[], Iterable[Texts]]) -> set[str]:
    """All words of the files that differ. With `_ANY_NAME`, they may break other names too."""

    def find() -> set[str]:
        words: set[str] = set()
        for path, before, after in read():
            if before is None or after is None:
                return {_ANY_NAME}
            if before == after:  # git also lists a file that was only touched
                continue
            if _may_break_unspelled_names(path, before, after):
                return {_ANY_NAME}
            words |= text.words_in(before, after)
        return words

    return clone_cache.get(repo, subject, key, find)


def _may_break_unspelled_names(path: str, before: str, after: str) -> bool:
    """As by dropping a wildcard import, a type's base, or a manifest's line without a version."""
    lost_lines = set(before.splitlines()) - set(after.splitlines())
    if rules.family_steered_by(path):
        return not all(map(_VERSION.search, lost_lines))
    for line in lost_lines:
        heading = _TYPE_WITH_BASES.search(line)
        if _WILDCARD.search(line) or (heading and text.has_word(after, heading[1])):
            return True
    return False


def _changed(repo: Repo, *question: str) -> dict[str, ChangedBlob]:
    changed = changed_blobs.listed_by(repo.root, *question)
    return {path: blob for path, blob in changed.items() if surface.matters(path)}


def _texts(repo: Repo, blobs: list[str]) -> list[str | None]:
    present = [blob for blob in blobs if blob.strip("0")]
    texts: dict[str, str | None] = {}
    contents = commands.read_blobs(repo.root, present) if present else []
    for blob, content in zip(present, contents, strict=True):
        texts[blob] = None if content is None else text.decode(content, "replace")
    return [texts.get(blob, "") for blob in blobs]
