"""How code-review-graph is run."""

from __future__ import annotations

import hashlib
import os
import time

from gitnexus_kit.engines import conventions, pypi
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.code_review_graph import database, location, submodules, symbols
from gitnexus_kit.engines.code_review_graph.engine import ENGINE
from gitnexus_kit.engines.commands import SAFE_IMPORTS
from gitnexus_kit.engines.indexer import Indexer, Invocation, Run, RunOptions, variables_set
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.settings.cache import LANGUAGE_FILES
from gitnexus_kit.state import files
from gitnexus_kit.symbols.table import Symbols
from gitnexus_kit.text import read_source

PACKAGE = pypi.Package(
    title="code-review-graph",
    program="code-review-graph",
    requirement="code-review-graph",
    version="2.3.9",
    megabytes=350,
    oldest_python=(3, 11),
)
# Its MCP library would take settings, such as the address of a queue, from a branch's .env.
_NO_ENV_FILE = {"FASTMCP_ENV_FILE": ""}
_SILENCE_SECONDS = 10  # a run that has written nothing for this long is taken to be dead


class ReviewGraphIndexer(pypi.PackageIndexer):
    package = PACKAGE
    version = PACKAGE.version

    def server(self, repo: Repo, command: list[str]) -> Invocation:
        if objection := self.objection(command):
            raise KitError(objection)
        env = {**SAFE_IMPORTS, **_NO_ENV_FILE, **variables_set(ENGINE.variables)}
        return Invocation([*command, "serve"], env)

    def is_busy(self, repo: Repo) -> bool:
        """A second run would take the first one's mark for a crash, and rebuild in full."""
        log = f"{location.database(repo.root)}-wal"
        if abs(time.time() - files.modified_at(log)) > _SILENCE_SECONDS:
            return False
        try:
            index, _ = database.read_index(repo)
        except (KitError, OSError):
            return False
        return index.cause == database.UNFINISHED

    def plan(self, repo: Repo, command: list[str], index: IndexInfo, options: RunOptions) -> Run:
        if index.cause.startswith(database.FOREIGN):  # the engine refuses to build over it
            path = location.database(repo.root)
            for suffix in ("", "-wal", "-shm"):
                if os.path.exists(path + suffix):
                    os.replace(path + suffix, f"{path}.copied{suffix}")
        action = "build" if options.full or index.state != "ready" else "update"
        # Its `git diff` would otherwise rewrite git's index, and hold the lock against the user.
        given = os.environ.get("GIT_CONFIG_COUNT", "")
        count = int(given) if given.isdigit() else 0
        env: dict[str, str | None] = {
            "GIT_CONFIG_COUNT": str(count + 1),
            f"GIT_CONFIG_KEY_{count}": "diff.autoRefreshIndex",
            f"GIT_CONFIG_VALUE_{count}": "false",
        }
        if submodules.are_indexed(repo):
            env[submodules.VARIABLE] = "1"  # or a hook's full build would drop them
        # It starts `python -c`, which before 3.11 always imports from the current folder.
        # A launcher such as `uv run`, and a relative CRG_* path, need the checkout, though.
        paths = [
            os.path.expanduser(path or "") for path in variables_set(ENGINE.variables).values()
        ]
        movable = len(command) == 1 and all(map(os.path.isabs, paths))
        folder = repo.git_dir if movable else None
        invocation = Invocation([*command, action, "--repo", repo.root], env, folder)
        if action == "build":
            return Run(invocation)
        # `update` leaves flows that lead to nodes which it has replaced, and finds no new ones.
        renew_flows = Invocation([*command, "postprocess", "--repo", repo.root], env, folder)
        return Run(invocation, follow_up=renew_flows)

    def symbols(self, repo: Repo, command: list[str]) -> Symbols:
        return symbols.take(repo)

    def resolution_digests(self, repo: Repo, digests: dict[str, str]) -> dict[str, str]:
        folders = {""}
        for path in digests:
            folders.update(conventions.folders_above(path))
        aliases = {}
        for folder in folders:
            for file_name in ENGINE.option_files:
                path = folder + file_name
                content = read_source(repo.path(path))
                if content is not None:
                    aliases[path] = self.resolution_digest(path, content)
        name = LANGUAGE_FILES[ENGINE.name]
        languages = read_source(repo.path(name))
        return {**aliases, name: self.resolution_digest(name, languages) if languages else ""}

    def resolution_digest(self, path: str, content: bytes) -> str:
        return hashlib.sha256(content).hexdigest()


INDEXER: Indexer = ReviewGraphIndexer()
