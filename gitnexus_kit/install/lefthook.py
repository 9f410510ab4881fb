"""Joins lefthook through its personal configuration file, which outlives `lefthook install`."""

from __future__ import annotations

import json
import os
from typing import Any

import yaml

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.programs import GITHOOK, Programs
from gitnexus_kit.install.workspace import Workspace

_PREFIXES = ("", ".", ".config/")
_EXTENSIONS = ("yml", "yaml", "toml", "json", "jsonc")


def local_file(repo: Repo) -> str | None:
    """None if the user's personal file is not YAML."""
    path = _existing(repo, "lefthook-local")
    if path is None:
        main = _existing(repo, "lefthook") or repo.path("lefthook.yml")
        path = main.rpartition("lefthook.")[0] + "lefthook-local.yml"
    return os.path.realpath(path) if path.endswith((".yml", ".yaml")) else None


def join(space: Workspace, hooks: list[str]) -> tuple[str, list[str]]:
    """The file and the hooks that it took: not those that the user has configured in it."""
    path = local_file(space.repo)
    if path is None or not hooks:
        return "", []
    data = space.draft.read(path)
    theirs = _load(blocks.take_out(data))
    if theirs is None:
        return "", []
    hooks = [hook for hook in hooks if hook not in theirs]
    lines = "".join(_entry(hook, space.programs_for(path)) for hook in hooks)
    merged = blocks.put(data, lines)
    if hooks and list(_load(merged) or ()) == [*hooks, *theirs] and space.write(path, merged):
        space.private.add(path)
        return path, hooks
    return "", []


def command_in(data: bytes | None, hook: str) -> str | None:
    entries = _load((blocks.body(data) or "").encode(errors="replace")) or {}
    try:
        return str(entries[hook]["commands"]["gitnexus-kit"]["run"])
    except (KeyError, TypeError):
        return None


def command(hook: str, programs: Programs) -> str:
    """Lefthook puts the hook's arguments in place of {0}."""
    program, run = programs.for_sh(GITHOOK), programs.run_in_sh(GITHOOK)
    outcome = "[ $? -ne 3 ]" if hook == "pre-commit" else ":"
    return f"! command -v {program} >/dev/null || {run} {hook} {{0}} || {outcome}"


def _entry(hook: str, programs: Programs) -> str:
    quoted = json.dumps(command(hook, programs), ensure_ascii=False)
    return f"{hook}:\n  commands:\n    gitnexus-kit:\n      run: {quoted}\n"


def _existing(repo: Repo, stem: str) -> str | None:
    paths = (repo.path(f"{dot}{stem}.{end}") for end in _EXTENSIONS for dot in _PREFIXES)
    return next((path for path in paths if os.path.exists(path)), None)


def _load(data: bytes | None) -> dict[str, Any] | None:
    try:
        document = yaml.safe_load(data or b"") or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None
