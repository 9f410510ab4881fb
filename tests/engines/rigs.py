"""What the tests need to know of each engine, to treat them all alike."""

import os
from dataclasses import dataclass

from gitnexus_kit import engines, settings
from gitnexus_kit.engines import commands
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from tests.support.mcp_client import McpClient
from tests.support.sandbox import wait_until
from tests.support.synthetic_indexes import WRITERS
from tests.support.tools import tool


@dataclass(frozen=True)
class Rig:
    name: str
    lookup: str  # the tool that finds a symbol
    argument: str
    checkout_argument: str

    def put_on_path(self, monkeypatch):
        # Last, since a Python engine's folder also holds a `python`.
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{tool(self.name).parent}")
        monkeypatch.setenv("GRAPHIFY_NO_AUTO_REFRESH", "1")

    def build(self, box, monkeypatch):
        self.put_on_path(monkeypatch)
        box.configure(engines=[self.name], autoRefresh=False, embeddings=False)
        box.kit("refresh")

    def pretend(self, box, paths=None):
        """An index of the tracked Python files, in which nothing refreshes by itself."""
        box.configure(autoRefresh=False)
        kinds = ["*.py", "*.md"] if self is GRAPHIFY else ["*.py"]
        WRITERS[self.name](box.root, paths or box.git("ls-files", *kinds).splitlines())

    def server(self, box):
        """Started as the kit tells hosts to start it."""
        repo, engine = git_repo.find(str(box.root)), engines.get(self.name)
        command = commands.require(repo, engine, settings.load(repo))
        invocation = engines.indexer_of(engine.name).server(repo, command)
        return McpClient(invocation.argv, box.root, commands.environment(invocation))

    def ask(self, box, symbol, **arguments):
        """The guard's verdict on looking a symbol up."""
        return box.claude(f"mcp__{self.name}__{self.lookup}", {self.argument: symbol, **arguments})

    def answer(self, server, symbol):
        return server.call(self.lookup, **{self.argument: symbol})

    def check(self, box):
        repo = git_repo.find(str(box.root))
        return GuardedIndex(repo, engines.get(self.name), settings.load(repo)).inspect().freshness

    def runs(self, box):
        """The arguments of each run that the kit started."""
        lines = (box.state / self.name / "refresh.log").read_text().splitlines()
        return [line.partition("$ ")[2].split()[1:] for line in lines if "$ " in line]

    def imports_of_a_call(self, box):
        payload = box.claude_payload(f"mcp__{self.name}__{self.lookup}", {self.argument: "helper"})
        return box.guard_imports(payload)[0]

    def wait_until_warm(self, box):
        wait_until(lambda: not self.imports_of_a_call(box) & COLD_MODULES, "a warm check", 30)


COLD_MODULES = {"subprocess", "dataclasses", "gitnexus_kit.freshness.tree_scan"}
GITNEXUS = Rig("gitnexus", "context", "name", "repo")
GRAPHIFY = Rig("graphify", "get_node", "label", "project_path")
REVIEW_GRAPH = Rig("code-review-graph", "semantic_search_nodes_tool", "query", "repo_root")
PYTHON_ENGINES = [GRAPHIFY, REVIEW_GRAPH]


def name_of(value):
    return value.name if isinstance(value, Rig) else None
