"""Reads the wiring fragments in guards/, and works out which hooks the settings call for."""

from __future__ import annotations

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from gitnexus_kit import executables, resources
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.hosts.base import HOOK_TIMEOUT_SECONDS
from gitnexus_kit.install.hook_entries import Hooks
from gitnexus_kit.install.programs import Programs
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.settings.gates import GATES

HOSTS = ("claude", "cursor", "codex", "gemini", "copilot", "opencode", "zed", "windsurf", "devin")
USUAL_HOSTS = ("claude", "cursor")
_NOTES_FOLDER = ".gitnexus-kit/notes"

Fragment = dict[str, Any]


@cache
def load(host: str) -> Fragment:
    if host not in HOSTS:
        raise KitError(f"this gitnexus-kit does not know the host {host!r}; upgrade it")
    fragment: Fragment = json.loads(template("guards", f"{host}.json"))
    return fragment


def template(*parts: str) -> str:
    return Path(resources.data_file(*parts)).read_text(encoding="utf-8")


def detect(repo: Repo, project_only: bool = False) -> list[str]:
    """The hosts that this repository, or else this user, shows signs of."""
    return [host for host in HOSTS if _shows_signs(repo, host, project_only)]


def _shows_signs(repo: Repo, host: str, project_only: bool) -> bool:
    signs = load(host)["signs"]
    if any(os.path.lexists(locate(repo, path)) for path in signs["project"]):
        return True
    if project_only:
        return False
    if any(os.path.lexists(locate(repo, path)) for path in signs.get("user", ())):
        return True
    return any(executables.which(name, root=repo.root) for name in signs.get("programs", ()))


def with_successors(repo: Repo, hosts: list[str]) -> list[str]:
    """A host that has a new name is wired under that too, where it shows."""
    renamed = [host for host in detect(repo) if load(host).get("formerly") in hosts]
    return list(dict.fromkeys([*hosts, *renamed]))


def locate(repo: Repo, name: str) -> str:
    return os.path.normpath(repo.path(os.path.expanduser(name)))


def needs(repo: Repo, settings: Settings) -> list[str]:
    """The kinds of tool to hook. Each hooked call starts a process, so only what a rule needs."""
    needed = {gate.tool_kind for key, gate in GATES.items() if settings.gates[key] != "off"}
    if _has_notes(repo):
        needed.update(("read", "edit"))
    return ["always", *(kind for kind in ("search", "read", "edit") if kind in needed)]


def hooks(host: str, kinds: list[str], programs: Programs, scope: str = "") -> Hooks:
    section = load(host)["hooks"]
    any_shell = section.get("anyShell")
    command = programs.guard_command_for_any_shell if any_shell else programs.guard_command
    wanted: Hooks = {}
    for event, matchers in section["events"].items():
        arguments = [host]
        if section.get("passEvent"):
            arguments.append(event)
        if scope:
            arguments.append(scope)
        values = {
            "{{command}}": command(*arguments),
            "{{seconds}}": HOOK_TIMEOUT_SECONDS,
            "{{milliseconds}}": HOOK_TIMEOUT_SECONDS * 1000,
        }
        entry = fill(section["entry"], values)
        for kind in kinds:
            if kind not in matchers:
                continue
            matcher = matchers[kind]
            wanted.setdefault(event, []).append({"matcher": matcher, **entry} if matcher else entry)
    return wanted


def fill(shape: Any, values: dict[str, Any]) -> Any:
    if isinstance(shape, dict):
        return {key: fill(item, values) for key, item in shape.items()}
    if isinstance(shape, list):
        return [fill(item, values) for item in shape]
    return values.get(shape, shape)


def _has_notes(repo: Repo) -> bool:
    for _, _, names in os.walk(repo.path(_NOTES_FOLDER)):
        if any(not name.startswith(".") for name in names):
            return True
    return False
