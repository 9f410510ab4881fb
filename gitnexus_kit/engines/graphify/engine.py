"""Graphify's index. Whatever a warm check does not need is imported late."""

from __future__ import annotations

import os

from gitnexus_kit import settings
from gitnexus_kit.engines import conventions
from gitnexus_kit.engines.base import Coverage, Engine, IndexInfo
from gitnexus_kit.engines.graphify.location import GRAPH, MANIFEST, output_folder
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.settings.languages import graphify_languages
from gitnexus_kit.state import files
from gitnexus_kit.trust import engine_files
from gitnexus_kit.trust.refusals import Refusal

_INTERPRETERS = (
    *("python", "ruby", "node", "nodejs", "lua", "php", "julia", "Rscript"),
    *("sh", "bash", "dash", "ksh", "zsh"),
)


class Graphify(Engine):
    name = "graphify"
    title = "Graphify"
    hash_name = "md5"
    variables: tuple[str, ...] = ("GRAPHIFY_OUT",)
    option_files: tuple[str, ...] = (engine_files.GRAPHIFY_RC_FILE,)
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

    def swapped_languages(self, repo: Repo) -> list[Refusal]:
        languages = graphify_languages(files.read(repo.path(engine_files.GRAPHIFY_RC_FILE)))
        if not languages:
            return []
        parsed = settings.load(repo).catalog[self.name]["parses"]
        return engine_files.swapped_languages(repo, languages, parsed)

    def accepts(self, path: str, content: bytes) -> bool:
        return conventions.has_extension(path) or conventions.interpreter(content) in _INTERPRETERS


ENGINE = Graphify()
