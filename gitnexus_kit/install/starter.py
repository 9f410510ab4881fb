"""The first settings file, with what can be taken over from an earlier hook kit."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gitnexus_kit.git import commands as git
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments, merging
from gitnexus_kit.install.draft import Draft
from gitnexus_kit.install.record import Touched, digest
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.model import KitError
from gitnexus_kit.settings.cache import COMMITTED_FILE
from gitnexus_kit.settings.keys import READERS
from gitnexus_kit.state import files, layout

_EARLIER_FILES = (".bearing/hooks.json", ".gnkit/gitnexus-hooks.json")
_KEYS = ("mode", "driftRefreshThreshold", "sourceExts")
_MODES = {"enforce": "block", "guide": "warn", "teach": "warn"}


@dataclass(frozen=True)
class Earlier:
    name: str
    values: dict[str, Any]
    is_tracked: bool  # so anyone's branch may have chosen them

    def __str__(self) -> str:
        return ", ".join(_line(key, value) for key, value in self.values.items())


def earlier_settings(repo: Repo, say: Callable[[str], None]) -> Earlier | None:
    for name in _EARLIER_FILES:
        try:
            document = merging.read(repo.path(name), Draft().read(repo.path(name)))
        except (KitError, OSError) as error:
            say(f"No settings were taken over: {error}.")
            continue
        values = {}
        for key in _KEYS:
            if document.get(key) is None:
                continue
            written = document[key] if isinstance(document[key], list) else str(document[key])
            try:
                values[key] = READERS[key](_MODES.get(str(written).strip().lower(), written))
            except ValueError as error:
                say(f"Not taken over from {name}: {key} {error}.")
        if values:
            return Earlier(name, values, _is_tracked(repo, name))
    return None


def _is_tracked(repo: Repo, name: str) -> bool:
    """By its folder, which may itself be a tracked link or a submodule."""
    return bool(git.tracked_under(repo.root, os.path.dirname(name)))


def free_path(repo: Repo, shared: bool) -> str | None:
    """Where new settings can go without replacing or overriding any."""
    committed, clone = repo.path(COMMITTED_FILE), layout.CLONE_SETTINGS.of(repo)
    if _is_taken(committed):
        return None
    return committed if shared or _is_taken(clone) else clone


def write(space: Workspace, earlier: Earlier | None) -> None:
    path = free_path(space.repo, space.record.shared)
    if path is None or not (earlier or space.record.shared):
        return
    text = fragments.template("config", "starter.yaml")
    values = earlier.values if earlier else {}
    for key, value in values.items():
        text, replaced = re.subn(f"(?m)^# {key}: .*$", _line(key, value), text)
        if not replaced:
            text += f"\n{_line(key, value)}\n"
    if space.write(path, text.encode()):
        space.record.files[path] = Touched(None, digest(text.encode()), whole=True)


def is_settings_file(repo: Repo, path: str) -> bool:
    known = (repo.path(COMMITTED_FILE), layout.CLONE_SETTINGS.of(repo))
    return path in map(os.path.realpath, known)


def _is_taken(path: str) -> bool:
    folder, name = os.path.split(path)
    spellings = (name, name.replace(".yaml", ".yml"))
    return any(present.lower() in spellings for present in files.names_in(folder))


def _line(key: str, value: Any) -> str:
    return f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
