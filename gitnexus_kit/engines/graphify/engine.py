"""Graphify's index. Whatever a warm check does not need is imported late."""

from __future__ import annotations

import os

from gitnexus_kit.engines import conventions
from gitnexus_kit.engines.base import Coverage, Engine, IndexInfo
from gitnexus_kit.engines.graphify.location import GRAPH, MANIFEST, output_folder
from gitnexus_kit.git.repo import Repo

_INTERPRETERS = (
    *("python", "ruby", "node", "nodejs", "lua", "php", "julia", "Rscript"),
    *("sh", "bash", "dash", "ksh", "zsh"),
)


class Graphify(Engine):
    name = "graphify"
    title = "Graphify"
    hash_name = "md5"
    variables: tuple[str, ...] = ("GRAPHIFY_OUT",)
    option_files: tuple[str, ...] = (".graphifyrc",)
    asks_git = True
    loses_links = True
    # It sees for itself when a file that steers imports has changed, and then rebuilds in full.

    def has_index(self, repo: Repo) -> bool:
        folder = output_folder(repo.root)
        return any(os.path.exists(os.path.join(folder, name)) for name in (GRAPH, MANIFEST))

    def inputs(self, repo: Repo) -> list[str]:
        from gitnexus_kit.engines.graphify import coverage, manifest  # it imports pathspec

        return [*manifest.paths(repo), *coverage.rule_files(repo)]

    def outputs(self, repo: Repo) -> list[str]:
        return [output_folder(repo.root)]

    def rewrites(self, repo: Repo, path: str) -> bool:
        return os.path.basename(path) not in (".gitignore", ".gitkeep")

    def read_index(self, repo: Repo) -> tuple[IndexInfo, dict[str, str] | None]:
        from gitnexus_kit.engines.graphify import manifest  # a warm call does not read the index

        return manifest.read_index(repo)

    def coverage(self, repo: Repo) -> Coverage:
        from gitnexus_kit.engines.graphify.coverage import GraphifyCoverage  # it imports pathspec

        return GraphifyCoverage(repo)

    def accepts(self, path: str, content: bytes) -> bool:
        return conventions.has_extension(path) or conventions.interpreter(content) in _INTERPRETERS


ENGINE = Graphify()
