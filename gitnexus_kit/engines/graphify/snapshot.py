"""Copies of Graphify's graph, with its manifest and the cache of parsed files."""

from __future__ import annotations

import os
import re
import shutil

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.graphify import coverage, manifest
from gitnexus_kit.engines.graphify.indexer import PACKAGE, keep_out_of_git
from gitnexus_kit.engines.graphify.location import GRAPH, MANIFEST, output_folder
from gitnexus_kit.engines.snapshot import Arrival, Snapshot, copy_members, members_in, move_members
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

_LABELS = ".graphify_labels.json"
_IN_ORDER = [GRAPH, MANIFEST, manifest.BUILD_STATE]  # as a run writes them
_OUTDATED = ("graph.html", "GRAPH_REPORT.md", "cache/stat-index.json")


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
        return chosen | ({"rules": files.short_key(*rules)} if any(rules) else {})

    def obstacle(self, repo: Repo) -> str:
        rows = files.read_json(os.path.join(output_folder(repo.root), MANIFEST)).values()
        is_paid_for = any(isinstance(row, dict) and row.get("semantic_hash") for row in rows)
        labels = files.read_json(os.path.join(output_folder(repo.root), _LABELS))
        if any(label != f"Community {number}" for number, label in labels.items()):
            return "the graph's communities have curated labels"
        return "the graph holds what a model extracted" * is_paid_for

    def copy_out(self, repo: Repo, target: str) -> None:
        folder = output_folder(repo.root)
        copy_members(folder, target, members_in(folder, self.members))

    def make_portable(self, folder: str) -> None:
        shutil.rmtree(os.path.join(folder, "cache"), ignore_errors=True)  # it has earlier versions
        graph, listed = (files.read_json(os.path.join(folder, name)) for name in (GRAPH, MANIFEST))
        if not (graph and listed):
            raise KitError("its graph or its manifest is no JSON object")
        rows = (row for part in graph.values() if isinstance(part, list) for row in part)
        paths = {str(row.get("source_file")) for row in rows if isinstance(row, dict)}
        if any(
            os.path.isabs(path) or ".." in re.split(r"[/\\]", path) for path in (*paths, *listed)
        ):
            raise KitError("its graph names a file outside the checkout")

    def put_in_place(self, repo: Repo, command: list[str], arrival: Arrival) -> None:
        keep_out_of_git(repo)
        folder, state = output_folder(repo.root), os.path.join(arrival.folder, manifest.BUILD_STATE)
        if stored := files.read_json(state):
            files.write_json(state, {**stored, "scan_root": repo.root})
        for name in _OUTDATED:
            files.remove(os.path.join(folder, name))
        names = members_in(arrival.folder, self.members)
        last = [name for name in _IN_ORDER if name in names]
        for name in last:
            os.utime(os.path.join(arrival.folder, name))
        move_members(arrival.folder, folder, [*(name for name in names if name not in last), *last])


SNAPSHOT = GraphifySnapshot()
