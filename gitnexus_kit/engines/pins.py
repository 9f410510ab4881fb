"""The install of an engine that a clone has used. Two installs would rebuild each other's index."""

from __future__ import annotations

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout


def pinned(repo: Repo, engine: str) -> list[str] | None:
    command = files.read_json(pin_path(repo, engine)).get("command")
    usable = isinstance(command, list) and all(isinstance(word, str) for word in command)
    return command if usable else None


def pin(repo: Repo, engine: str, command: list[str]) -> None:
    """Remembers absolute paths, since hooks may run with a bare PATH."""
    if pinned(repo, engine) != command:
        files.write_json(pin_path(repo, engine), {"command": command})


def pin_path(repo: Repo, engine: str) -> str:
    return layout.ENGINE_COMMAND.of(repo, engine)
