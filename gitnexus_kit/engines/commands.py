"""The command that starts an engine, and the variables that it gets."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gitnexus_kit import engines, executables
from gitnexus_kit.engines import pins
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.engines.indexer import Invocation
from gitnexus_kit.git.commands import clean_environment
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import user
from gitnexus_kit.text import quote

# Keeps the current folder off the import path of `python -c` and `-m`, from Python 3.11 on.
SAFE_IMPORTS = {"PYTHONSAFEPATH": "1"}
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")


def find(repo: Repo, engine: Engine, settings: Settings) -> list[str] | None:
    """`engineCommand`, else the pinned install if it is still there, else what can be found."""
    if command := settings.engine_command.get(engine.name):
        return command
    if "" in settings.engine_command and engines.in_use(repo, settings)[0] is engine:
        return settings.engine_command[""]
    indexer = engines.indexer_of(engine.name)
    for command in _installs(repo, engine):
        if not indexer.objection(command):
            return command
    return None


def _installs(repo: Repo, engine: Engine) -> Iterator[list[str]]:
    pinned = pins.pinned(repo, engine.name)
    if pinned and _is_usable(repo, pinned):
        yield pinned
    other = engines.indexer_of(engine.name).find(repo) or pins.pinned(user.scope(), engine.name)
    if other and _is_usable(repo, other):
        yield other


def _is_usable(repo: Repo, command: list[str]) -> bool:
    """Git overwrites ignored files, so a branch can replace any part of an install in the tree."""
    for path in filter(os.path.isabs, command):
        if not os.path.exists(path):
            return False
        for part in (path, *_installs_around(path)):
            if executables.is_committed(repo.root, part):
                return False
    return True


def _installs_around(path: str) -> list[str]:
    """The `node_modules` folders and virtual environments that a program loads its code from."""
    installs, path = [], os.path.realpath(path)
    while (folder := os.path.dirname(path)) != path:
        is_environment = os.path.exists(os.path.join(folder, "pyvenv.cfg"))
        if is_environment or os.path.basename(folder) == "node_modules":
            installs.append(folder)
        path = folder
    return installs


def require(repo: Repo, engine: Engine, settings: Settings) -> list[str]:
    command = find(repo, engine, settings)
    if command is not None:
        return command
    fix = f"run `gitnexus-kit init --engine {engine.name}`"
    passed_over = next(_installs(repo, engine), None)
    if passed_over and (objection := engines.indexer_of(engine.name).objection(passed_over)):
        raise KitError(f"{objection}, or {fix}")
    raise KitError(f"{engine.title} is not installed; {fix}")


def launch(invocation: Invocation, root: str) -> tuple[list[str], dict[str, str]]:
    """The words and variables to start an engine with, so that it runs nothing of a branch's."""
    variables = environment(invocation)
    for name in variables.keys() & _SEARCH_PATHS:
        folders = executables.folders(variables.pop(name))
        if kept := [folder for folder in folders if not executables.is_committed(root, folder)]:
            variables[name] = os.pathsep.join(kept)
    program, *arguments = invocation.argv
    if os.path.dirname(program):  # vetted by `find`, or the user's own choice
        executable: str | None = os.path.join(root, program)
    else:
        executable = executables.which(program, variables.get("PATH", os.defpath), root)
    if executable is None:
        raise KitError(f"the engine's program {quote(program)} was not found")
    return [executable, *arguments], variables


def environment(invocation: Invocation) -> dict[str, str]:
    merged = {**clean_environment(), **SAFE_IMPORTS, **invocation.env, **invocation.private_env}
    return {name: value for name, value in merged.items() if value is not None}
