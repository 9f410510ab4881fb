"""What an entry must be like to serve a checkout, and the search for the best one."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from gitnexus_kit import engines
from gitnexus_kit.engines import capture, commands
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.indexer import Invocation, Report, stat_data
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.index_cache import project, shelf
from gitnexus_kit.index_cache.entry import BadEntry, Entry, NewerEntry, Shelved
from gitnexus_kit.model import KitError
from gitnexus_kit.state import clone_cache

_MOST_COMPARED = 50
_VERSION_SECONDS = 60


@dataclass(frozen=True)
class Wanted:
    index: GuardedIndex
    info: IndexInfo
    command: list[str]
    engine_version: str
    options: dict[str, str]
    embedding_model: str
    tree: dict[str, str]

    @classmethod
    def of(cls, index: GuardedIndex) -> Wanted:
        repo, snapshot = index.repo, engines.snapshot_of(index.name)
        stat_cache = index.stat_cache(always_scan=True)
        command, unseen = commands.require(repo, index.engine, index.settings), stat_cache.unseen()
        digests = {path: digest for path, digest in stat_cache.on_disk() if path not in unseen}
        return cls(
            index,
            stat_cache.info,
            command,
            snapshot.version(command) or _asked_version(index, command),
            snapshot.options(repo, stat_cache.info),
            snapshot.embedding_model(repo),
            digests,
        )

    def exact(self, tell: Report) -> Shelved | None:
        same_files = shelf.paths(entries.tree_key(self.index.name, self.tree))
        for candidate in self._fitting(same_files, tell):
            if self.resolves_like(candidate.entry):
                return candidate
        return None

    def nearest(self, tell: Report) -> Shelved | None:
        """The entry with the most files that need no indexing."""
        best, most_unchanged = None, 0
        for candidate in self._fitting(shelf.paths(self.index.name)[:_MOST_COMPARED], tell):
            tree = candidate.entry.tree
            is_mostly_here = 2 * len(tree.keys() & self.tree.keys()) > len(tree)
            unchanged = len(tree.items() & self.tree.items())
            if is_mostly_here and unchanged > most_unchanged:
                best, most_unchanged = candidate, unchanged
        return best

    def resolves_like(self, entry: Entry) -> bool:
        indexer = engines.indexer_of(self.index.name)
        now = indexer.resolution_digests(self.index.repo, {**self.tree, **entry.resolution})
        return not any(digest for _, digest in now.items() ^ entry.resolution.items())

    def misfit(self, entry: Entry) -> str:
        """A checkout without an index takes on the options of the entry."""
        if (entry.engine, entry.engine_version) != (self.index.name, self.engine_version):
            return "another engine, or another version of it, built it"
        is_open = self.info.state == "missing" and self.options.items() <= entry.options.items()
        if not (is_open or self.options == entry.options):
            return "it was built with other options"
        if self.info.vectors and not entry.vectors:
            return "it lacks the embeddings that this index has"
        models = {entry.embedding_model, self.embedding_model} - {""}
        if entry.vectors and len(models) > 1:
            return "its embeddings are another model's"
        return ""

    def _fitting(self, paths: list[str], tell: Report) -> list[Shelved]:
        fitting = []
        for path in paths:
            try:
                if not self.misfit(entry := entries.read(path)):
                    fitting.append(Shelved(path, entry))
            except BadEntry as error:
                tell(f"The cached index {os.path.basename(path)} was passed over: {error}.")
                if not isinstance(error, NewerEntry):
                    shelf.remove(path)
        return project.own(self.index.repo, fitting)


def _asked_version(index: GuardedIndex, command: list[str]) -> str:
    def ask() -> str:
        output = capture.output_of(
            Invocation([*command, "--version"]), index.repo.root, _VERSION_SECONDS
        )
        if not (version := re.search(rb"\d+\.\d+[\w.+-]*", output)):
            raise KitError("the engine does not tell its version")
        return version.group().decode()

    # A launcher such as npx may start another version each time.
    signatures = [stat_data(word) for word in command if os.path.isabs(word)]
    key = (command, signatures) if os.path.isabs(command[-1]) else None
    return clone_cache.get(index.repo, f"{index.name} version", key, ask)
