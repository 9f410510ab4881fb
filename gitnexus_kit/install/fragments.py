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
    found = []
    for host in HOSTS:
        signs = load(host)["signs"]
        paths = signs["project"] + ([] if project_only else signs.get("user", []))
        programs = [] if project_only else signs.get("programs", [])
        installed = any(executables.which(name, root=repo.root) for name in programs)
        if installed or any(os.path.lexists(locate(repo, path)) for path in paths):
            found.append(host)
    return found


def with_successors(repo: Repo, hosts: list[str]) -> list[str]:
    """A host that has a new name is wired under that too, where it shows."""
    renamed = [host for host in detect(repo) if load(host).get("formerly") in hosts]
    return list(dict.fromkeys([*hosts, *renamed]))


def locate(repo: Repo, name: str) -> str:
    return os.path.normpath(repo.path(os.path.expanduser(name)))


def needs(repo: Repo, settings: Settings) -> list[str]:
    """The kinds of tool to hook. Each hooked call starts a process, so only what a rule needs."""
    gated = {kind for key, (_, kind, _) in GATES.items() if settings.gates[key] != "off"}
    noted = ("read", "edit") if _has_notes(repo) else ()
    return ["always", *(kind for kind in ("search", "read", "edit") if kind in (*gated, *noted))]


def hooks(host: str, kinds: list[str], programs: Programs, scope: str = "") -> Hooks:
    section = load(host)["hooks"]
    any_shell = section.get("anyShell")
    command = programs.guard_command_for_any_shell if any_shell else programs.guard_command
    wanted: Hooks = {}
    for event, matchers in section["events"].items():
        arguments = filter(None, (host, section.get("passEvent") and event, scope))
        values = {
            "{{command}}": command(*arguments),
            "{{seconds}}": HOOK_TIMEOUT_SECONDS,
            "{{milliseconds}}": HOOK_TIMEOUT_SECONDS * 1000,
        }
        entry = fill(section["entry"], values)
        for matcher in (matchers[kind] for kind in kinds if kind in matchers):
            wanted.setdefault(event, []).append({"matcher": matcher, **entry} if matcher else entry)
    return wanted


def fill(shape: Any, values: dict[str, Any]) -> Any:
    if isinstance(shape, dict):
        return {key: fill(item, values) for key, item in shape.items()}
    if isinstance(shape, list):
        return [fill(item, values) for item in shape]
    return values.get(shape, shape)


def _has_notes(repo: Repo) -> bool:
    walk = os.walk(repo.path(_NOTES_FOLDER))
    return any(not name.startswith(".") for _, _, names in walk for name in names)
