"""The source files and manifests in which two trees differ. Nothing is parsed for it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from itertools import chain

from gitnexus_kit import engines
from gitnexus_kit.analysis import rules
from gitnexus_kit.analysis.ignored import IGNORE_FILE
from gitnexus_kit.analysis.search import family_used_by
from gitnexus_kit.git import trees
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import Content, Tree, Unread, WorkingTree
from gitnexus_kit.settings.values import Settings, kind_of
from gitnexus_kit.symbols.languages import is_asset


class Difference:
    """`before` holds the base's version of each such file. None is a file that is absent."""

    def __init__(self, base: Tree, head: Tree, source_kinds: frozenset[str]) -> None:
        self.base, self.head, self._kinds = base, head, source_kinds
        differing = _may_differ(base, head)
        candidates = sorted(filter(self._matters, differing))
        # Code can import these, so that it matters whether they are there, but not what they hold.
        assets = sorted(filter(is_asset, differing))
        self.lost_assets = [
            path for path in assets if path in base.paths and path not in head.paths
        ]
        at_base, at_head = dict(base.read(candidates)), dict(head.read(candidates))
        # These decide whether a file that is missing may be built.
        ignore_files = sorted(path for path in differing if path.endswith(IGNORE_FILE))
        self._ignore_rules = dict(head.read(ignore_files))
        self.before: dict[str, Content | None] = {}
        self._edited = {path: at_head.get(path) for path in candidates}
        for path in candidates:
            old, new = at_base.get(path), at_head.get(path)
            if self._differs(path, old, new):
                self.before[path] = old

    @property
    def paths(self) -> list[str]:
        return list(self.before)

    def is_source(self, path: str) -> bool:
        if trees.is_submodule(self.base, path) or trees.is_submodule(self.head, path):
            return True
        return bool(family_used_by(path)) or kind_of(path) in self._kinds

    def digest(self) -> str:
        """It stands for all source on both sides."""
        entries = self.head.entries
        listing = "\0".join([*entries, *chain.from_iterable(entries.values())])
        digest = hashlib.sha256(os.fsencode(listing))
        digest.update(ascii(self.lost_assets).encode())
        for versions in (self._edited, self.before, self._ignore_rules):
            for path, content in versions.items():
                held = hashlib.sha256(content).digest() if isinstance(content, bytes) else content
                digest.update(ascii((path, held)).encode())
        return digest.hexdigest()

    def _matters(self, path: str) -> bool:
        return self.is_source(path) or bool(rules.family_steered_by(path))

    def _differs(self, path: str, old: Content | None, new: Content | None) -> bool:
        if old is Unread.LINK and new is Unread.LINK:
            return self.base.entries.get(path) != self.head.entries.get(path)
        return old != new or isinstance(old, Unread)


def source_kinds(repo: Repo, settings: Settings) -> frozenset[str]:
    return settings.source_kinds(engines.in_use(repo, settings)[0].name)


def unlike_disk(tree: Tree) -> Iterator[str]:
    """The paths at which a tree and the files on disk may differ."""
    if isinstance(tree, WorkingTree):
        yield from tree.outside_checkout
    else:
        disk = WorkingTree(tree.root)
        yield from {*trees.differing(tree, disk), *disk.outside_checkout}


def _may_differ(base: Tree, head: Tree) -> set[str]:
    if isinstance(base, WorkingTree):
        base, head = head, base
    if isinstance(base, WorkingTree):  # both are the disk, and one may lack the untracked files
        return set(base.paths ^ head.paths)
    return set(trees.differing(base, head))
