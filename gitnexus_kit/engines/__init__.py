"""The graph engines. Each part of one is loaded on first use, so a call pays for no other."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING, Any

from gitnexus_kit.engines.base import Calls, Engine
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import squash

if TYPE_CHECKING:  # only a refresh needs these, and they import dataclasses
    from gitnexus_kit.engines.indexer import Indexer
    from gitnexus_kit.engines.snapshot import Snapshot

MODULES = {
    "gitnexus": "gitnexus_kit.engines.gitnexus",
    "graphify": "gitnexus_kit.engines.graphify",
    "code-review-graph": "gitnexus_kit.engines.code_review_graph",
}
DEFAULT = "gitnexus"


def get(name: str) -> Engine:
    engine: Engine = _part(name, "engine")
    return engine


def calls_of(name: str) -> Calls:
    reader: Calls = _part(name, "calls")
    return reader


def indexer_of(name: str) -> Indexer:
    runner: Indexer = _part(name, "indexer")
    return runner


def snapshot_of(name: str) -> Snapshot:
    copier: Snapshot = _part(name, "snapshot")
    return copier


def _part(name: str, module: str) -> Any:
    return getattr(importlib.import_module(f"{MODULES[name]}.{module}"), module.upper())


def named_in(name: str) -> str | None:
    """The engine that a server's or a tool's name holds, however it is spelt."""
    squashed = squash(name)
    for engine in MODULES:
        if squash(engine) in squashed:
            return engine
    return None


def in_use(repo: Repo, settings: Settings) -> list[Engine]:
    """The engines that the settings name, else those with an index or set up by `init`.

    The committed file only adds to them.
    """
    from gitnexus_kit.engines import pins  # a graph call names its engine, and is spared this

    names = settings.engines or [
        name for name in MODULES if pins.pinned(repo, name) or get(name).has_index(repo)
    ]
    if not names and repo.git_dir != repo.common_dir:
        main = repo._replace(root=os.path.dirname(repo.common_dir))
        names = [name for name in MODULES if get(name).has_index(main)]
    names = list(dict.fromkeys([*names, *settings.added_engines]))
    if not names:
        from gitnexus_kit.state import user  # it imports platformdirs

        names = [name for name in MODULES if pins.pinned(user.scope(), name)]
    return [get(name) for name in names or [DEFAULT]]
