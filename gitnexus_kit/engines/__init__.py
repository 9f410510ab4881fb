"""The graph engines. Each is loaded on first use, so that a call pays for one only."""

from __future__ import annotations

from gitnexus_kit.text import squash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.engines.base import Engine
    from gitnexus_kit.git.repo import Repo
    from gitnexus_kit.settings import Settings

MODULES = {
    "gitnexus": "gitnexus_kit.engines.gitnexus.engine",
    "graphify": "gitnexus_kit.engines.graphify.engine",
    "code-review-graph": "gitnexus_kit.engines.code_review_graph.engine",
}
DEFAULT = "gitnexus"


def get(name: str) -> Engine:
    engine: Engine = __import__(MODULES[name], fromlist=["ENGINE"]).ENGINE
    return engine


def named_in(name: str) -> str | None:
    """The engine that a server's or a tool's name holds, however it is spelt."""
    squashed = squash(name)
    return next((engine for engine in MODULES if squash(engine) in squashed), None)


def in_use(repo: Repo, settings: Settings) -> list[Engine]:
    """The engines that the settings name, else those with an index or set up by `init`."""
    from gitnexus_kit.engines import commands

    names = settings.engines or [
        name for name in MODULES if commands.pinned(repo, name) or get(name).has_index(repo)
    ]
    return [get(name) for name in names or [DEFAULT]]
