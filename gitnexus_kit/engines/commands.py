"""Which install of an engine a clone uses. Two installs would rebuild each other's index."""

from __future__ import annotations

import os

from gitnexus_kit import engines
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.engines.base import Engine
    from gitnexus_kit.engines.indexer import Invocation
    from gitnexus_kit.git.repo import Repo
    from gitnexus_kit.settings import Settings


def find(repo: Repo, engine: Engine, settings: Settings) -> list[str] | None:
    """`engineCommand`, else the pinned install if it is still there, else what can be found."""
    if command := settings.engine_command.get(engine.name):
        return command
    if "" in settings.engine_command and engines.in_use(repo, settings)[0] is engine:
        return settings.engine_command[""]
    command = pinned(repo, engine.name)
    if command and all(os.path.exists(word) for word in command if os.path.isabs(word)):
        return command
    return engine.indexer().find(repo)


def require(repo: Repo, engine: Engine, settings: Settings) -> list[str]:
    command = find(repo, engine, settings)
    if command is None:
        raise KitError(
            f"{engine.title} is not installed; run `gitnexus-kit init --engine {engine.name}`"
        )
    return command


def pinned(repo: Repo, engine: str) -> list[str] | None:
    command = files.read_json(pin_path(repo, engine)).get("command")
    usable = isinstance(command, list) and all(isinstance(word, str) for word in command)
    return command if usable else None


def pin(repo: Repo, engine: str, command: list[str]) -> None:
    """Remembers absolute paths, since hooks may run with a bare PATH."""
    if pinned(repo, engine) != command:
        files.write_json(pin_path(repo, engine), {"command": command})


def pin_path(repo: Repo, engine: str) -> str:
    return repo.clone_state(engine, "command.json")


def environment(invocation: Invocation) -> dict[str, str]:
    from gitnexus_kit.git.commands import clean_environment

    merged = {**clean_environment(), **invocation.env}
    return {name: value for name, value in merged.items() if value is not None}
