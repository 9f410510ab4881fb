"""Copies of Graphify's graph, with its manifest and the cache of parsed files."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.graphify import coverage, manifest
from gitnexus_kit.engines.graphify.indexer import PACKAGE, keep_out_of_git
from gitnexus_kit.engines.graphify.location import GRAPH, MANIFEST, output_folder
from gitnexus_kit.engines.graphify.model_output import is_from_parser, items_of, sources_of
from gitnexus_kit.engines.snapshot import Arrival, Snapshot, copy_members, members_in, move_members
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

_LABELS = ".graphify_labels.json"
_IN_ORDER = [GRAPH, MANIFEST, manifest.BUILD_STATE]  # as a run writes them
_BUILD_OPTIONS = ".graphify_build.json"
_STAT_CACHE = "cache/stat-index.json"
_PARSE_CACHE = "cache/ast/"
_OUTDATED = ("graph.html", "GRAPH_REPORT.md", _STAT_CACHE)


class GraphifySnapshot(Snapshot):
    members = re.compile(
        r"(graph|manifest|\.graphify_(build|build_state|labels))\.json|GRAPH_REPORT\.md"
        r"|cache/ast(/\w[\w.-]*){1,2}",
        re.ASCII,
    )

    def version(self, command: list[str]) -> str:
        return PACKAGE.version_of(command)

    def options(self, repo: Repo, index: IndexInfo) -> dict[str, str]:
        folder = output_folder(repo.root)
        state = files.read_json(os.path.join(folder, manifest.BUILD_STATE))
        chosen = {key: str(state[key]) for key in ("no_cluster", "excludes") if state.get(key)}
        rules = [files.read(repo.path(name)) for name in coverage.OWN_FILES]
        if any(rules):
            chosen["rules"] = files.short_key(*rules)
        return chosen

    def obstacle(self, repo: Repo) -> str:
        folder, stored = output_folder(repo.root), {}
        for name in (GRAPH, _LABELS):
            path = os.path.join(folder, name)
            stored[name] = files.read_json(path)
            if not stored[name] and files.read(path).strip() not in (b"", b"{}"):
                return f"{name} is damaged, and may hold what a refresh cannot make again"
        if any(label != f"Community {number}" for number, label in stored[_LABELS].items()):
            return "the graph's communities have curated labels"
        # The manifest is written last, so it alone cannot tell that a model had no part.
        rows = files.read_json(os.path.join(folder, MANIFEST)).values()
        model_has_read = any(isinstance(row, dict) and row.get("semantic_hash") for row in rows)
        if model_has_read or not all(map(is_from_parser, items_of(stored[GRAPH]))):
            return "the graph holds what a model extracted"
        return ""

    def read_by_a_model(self, repo: Repo) -> set[str]:
        graph = files.read_json(os.path.join(output_folder(repo.root), GRAPH))
        return {manifest.relative_path(repo, source) or source for source in sources_of(graph)}

    def worth_keeping(self, folder: str) -> list[str]:
        """Graphify keeps the parse result of each version that a file has ever had."""
        current = _current_parse_results(folder)
        return [
            name
            for name in members_in(folder, self.members)
            if not name.startswith(_PARSE_CACHE) or os.path.basename(name) in current
        ]

    def copy_out(self, repo: Repo, target: str) -> None:
        folder = output_folder(repo.root)
        copy_members(folder, target, self.worth_keeping(folder))

    def make_portable(self, folder: str) -> None:
        shutil.rmtree(os.path.join(folder, "cache"), ignore_errors=True)  # it is not vetted
        graph = files.read_json(os.path.join(folder, GRAPH))
        listed = files.read_json(os.path.join(folder, MANIFEST))
        if not (graph and listed):
            raise KitError("its graph or its manifest is no JSON object")
        paths = {str(item.get("source_file")) for item in items_of(graph)}
        for path in (*paths, *listed):
            if os.path.isabs(path) or ".." in re.split(r"[/\\]", path):
                raise KitError("its graph names a file outside the checkout")

    def put_in_place(self, repo: Repo, command: list[str], arrival: Arrival) -> None:
        keep_out_of_git(repo)
        folder, state = output_folder(repo.root), os.path.join(arrival.folder, manifest.BUILD_STATE)
        if stored := files.read_json(state):
            files.write_json(state, {**stored, "scan_root": repo.root})
        for name in _OUTDATED:
            files.remove(os.path.join(folder, name))
        if os.path.exists(os.path.join(folder, _BUILD_OPTIONS)):  # the user chose those
            files.remove(os.path.join(arrival.folder, _BUILD_OPTIONS))
        names = members_in(arrival.folder, self.members)
        first = [name for name in names if name not in _IN_ORDER]
        last = [name for name in _IN_ORDER if name in names]
        for name in last:
            os.utime(os.path.join(arrival.folder, name))
        move_members(arrival.folder, folder, first + last)


def _current_parse_results(folder: str) -> set[str]:
    """Their file names, which are the digests in Graphify's cache of stat data."""
    seen = files.read_json(os.path.join(folder, _STAT_CACHE))
    names = set()
    for path in files.read_json(os.path.join(folder, MANIFEST)):
        with suppress(KeyError, TypeError):
            names.add(f"{seen[path]['hashes'][path]}.json")
    return names


SNAPSHOT = GraphifySnapshot()
