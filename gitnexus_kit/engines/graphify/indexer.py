"""How Graphify is run. Its other indexing commands can call a model, so it is always `update`."""

from __future__ import annotations

import hashlib
import os
import sys

from gitnexus_kit.engines import pypi
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.graphify import manifest, symbols
from gitnexus_kit.engines.graphify.coverage import GraphifyCoverage
from gitnexus_kit.engines.graphify.engine import ENGINE
from gitnexus_kit.engines.graphify.location import output_folder
from gitnexus_kit.engines.indexer import Indexer, Invocation, Run, RunOptions, variables_set
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files
from gitnexus_kit.symbols.table import Symbols
from gitnexus_kit.text import name_some, read_source
from gitnexus_kit.trust.refusals import Refusal

PACKAGE = pypi.Package(
    title="Graphify",
    program="graphify",
    requirement="graphifyy[mcp]",
    version="0.9.113",
    megabytes=270,
    oldest_python=(3, 11, 5),
    python_below=(3, 15),
)
# Without this, the first run after an upgrade rewrites the agent skills that it installed.
_LEAVE_SKILLS = {"GRAPHIFY_NO_AUTO_REFRESH": "1"}
_UPDATE_ENVIRONMENT = {
    **_LEAVE_SKILLS,
    "GRAPHIFY_NO_TIPS": "1",
    "GRAPHIFY_FORCE": None,
    # Its cache takes a file with the same size and mtime for unchanged, even under --force.
    # With a clock tick of a thousand years, no mtime is old enough for that.
    "GRAPHIFY_MTIME_GRANULARITY_MS": "3e13",
}


class GraphifyIndexer(pypi.PackageIndexer):
    package = PACKAGE
    version = PACKAGE.version

    def refusals(self, repo: Repo) -> list[Refusal]:
        try:
            return ENGINE.swapped_languages(repo)
        except (KitError, OSError):
            return []  # the check stops at the same error, and names it

    def warnings(self, command: list[str]) -> list[str]:
        warnings, packages = super().warnings(command), PACKAGE.packages_beside(command)
        if packages and "graphifyy" in packages and "mcp" not in packages:
            warnings.append(
                "This Graphify has no MCP server. Install it again as 'graphifyy[mcp]' to get one."
            )
        return warnings

    def server(self, repo: Repo, command: list[str]) -> Invocation:
        *launcher, program = command
        if launcher[-1:] == ["-m"]:
            server = "graphify.serve"
        else:
            # Installers link the commands one by one, so the server is beside the real one.
            real = os.path.realpath(program) if os.path.isabs(program) else program
            _, extension = os.path.splitext(real)
            server = os.path.join(os.path.dirname(real), f"graphify-mcp{extension}")
        return Invocation([*launcher, server], {**_LEAVE_SKILLS, **variables_set(ENGINE.variables)})

    def is_busy(self, repo: Repo) -> bool:
        if sys.platform == "win32":
            return False  # `update` waits for the lock in any case
        return files.is_locked(os.path.join(output_folder(repo.root), ".rebuild.lock"))

    def plan(self, repo: Repo, command: list[str], index: IndexInfo, options: RunOptions) -> Run:
        keep_out_of_git(repo)
        notices = []
        force = options.full or index.state != "ready"
        if not force and (hidden := manifest.hidden_edits(repo)):
            force = True
            notices.append(
                f"Rebuilding in full: no new mtime shows the edit of {name_some(hidden)}."
            )
        if not force and (ignored := _newly_ignored(repo)):
            force = True
            notices.append(f"Rebuilding in full: the graph still has {name_some(ignored)}.")
        argv = [*command, "update", "."]
        if force:
            argv.append("--force")
        state = files.read_json(os.path.join(output_folder(repo.root), manifest.BUILD_STATE))
        if state.get("no_cluster") is True:
            argv.append("--no-cluster")
        return Run(Invocation(argv, {**_UPDATE_ENVIRONMENT}), notices=tuple(notices))

    def symbols(self, repo: Repo, command: list[str]) -> Symbols:
        return symbols.take(repo)

    def resolution_digests(self, repo: Repo, digests: dict[str, str]) -> dict[str, str]:
        contents = {name: read_source(repo.path(name)) or b"" for name in ENGINE.option_files}
        return {name: self.resolution_digest(name, content) for name, content in contents.items()}

    def resolution_digest(self, path: str, content: bytes) -> str:
        """Of the options, only those that give an extension its language shape the graph."""
        languages = [line for line in content.splitlines() if b"language." in line.lower()]
        return hashlib.sha256(b"\n".join(languages)).hexdigest() if languages else ""


def _newly_ignored(repo: Repo) -> list[str]:
    """`update` leaves the nodes of a file that is ignored now."""
    coverage = GraphifyCoverage(repo)
    _, digests = manifest.read_index(repo)
    return [path for path in digests or () if coverage.is_excluded(path)]


def keep_out_of_git(repo: Repo) -> None:
    """Makes the output folder ignore itself, unless a team commits it or it holds other things."""
    folder = output_folder(repo.root)
    rules = os.path.join(folder, ".gitignore")
    is_its_own = ENGINE.has_index(repo) or set(files.names_in(folder)) <= {"cache"}
    inside = os.path.realpath(folder).startswith(os.path.join(repo.root, ""))
    wanted = is_its_own and inside and not os.path.lexists(rules)
    if wanted and not commands.is_tracked(repo.root, folder):
        files.write(rules, b"# Written by gitnexus-kit. To commit the graph: git add -f\n*\n")


INDEXER: Indexer = GraphifyIndexer()
