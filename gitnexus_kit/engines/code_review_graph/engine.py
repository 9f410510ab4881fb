"""code-review-graph's index. Whatever a warm check does not need is imported late."""

from __future__ import annotations

import os

from gitnexus_kit.engines import conventions
from gitnexus_kit.engines.base import Coverage, Engine, IndexInfo
from gitnexus_kit.engines.code_review_graph import location
from gitnexus_kit.git.repo import Repo

_INTERPRETERS = (
    *("python", "pypy", "ruby", "node", "nodejs", "lua", "perl", "php", "Rscript"),
    *("sh", "ash", "bash", "dash", "ksh", "zsh"),
)
_BINARY_PROBE_BYTES = 8192
_OLDER_DATABASE = ".code-review-graph.db"


class CodeReviewGraph(Engine):
    name = "code-review-graph"
    title = "code-review-graph"
    variables: tuple[str, ...] = ("CRG_DATA_DIR", "CRG_HOME", "CRG_REPO_ROOT")
    asks_git = True
    sees_untracked = False
    counts_commits = True
    option_files: tuple[str, ...] = (
        "tsconfig.json",
        "tsconfig.app.json",
        "tsconfig.base.json",
        "jsconfig.json",
    )

    def has_index(self, repo: Repo) -> bool:
        return os.path.exists(location.database(repo.root))

    def inputs(self, repo: Repo) -> list[str]:
        from gitnexus_kit.engines.code_review_graph import coverage  # it imports pathspec

        # Not the folder or the -shm file: every answer of the server changes those.
        database = location.database(repo.root)
        return [location.registry(), database, f"{database}-wal", *coverage.rule_files(repo)]

    def outputs(self, repo: Repo) -> list[str]:
        # It moves a database of its older layout into the folder, and removes that one's logs.
        older = [repo.path(_OLDER_DATABASE + end) for end in ("", "-wal", "-shm", "-journal")]
        return [os.path.dirname(location.database(repo.root)), *older]

    def rewrites(self, repo: Repo, path: str) -> bool:
        name = os.path.basename(path).lower()
        if name == _OLDER_DATABASE:
            return not self.has_index(repo)
        return name.startswith(("graph.db", _OLDER_DATABASE))  # not languages.toml, or the wiki

    def read_index(self, repo: Repo) -> tuple[IndexInfo, dict[str, str] | None]:
        # A warm call does not read the index.
        from gitnexus_kit.engines.code_review_graph import database

        return database.read_index(repo)

    def registered(self) -> list[str]:
        return [str(entry.get("path")) for entry in location.entries()]

    def locked(self, repo: Repo) -> str:
        held = location.stays_locked(location.database(repo.root))
        return "another program has locked the graph database for writing" if held else ""

    def coverage(self, repo: Repo) -> Coverage:
        # It imports pathspec.
        from gitnexus_kit.engines.code_review_graph.coverage import ReviewGraphCoverage

        return ReviewGraphCoverage(repo)

    def accepts(self, path: str, content: bytes) -> bool:
        if b"\0" in content[:_BINARY_PROBE_BYTES]:
            return False
        if path.lower().endswith((".yml", ".yaml", ".properties")):
            from gitnexus_kit.engines.code_review_graph import coverage  # it imports pathspec

            return coverage.is_spring_or_ansible(path.lower(), content)
        return conventions.has_extension(path) or conventions.interpreter(content) in _INTERPRETERS


ENGINE = CodeReviewGraph()
