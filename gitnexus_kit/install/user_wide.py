"""Wires the hosts once, for every checkout of this user that has an index."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from functools import partial
from typing import Any

from gitnexus_kit import engines
from gitnexus_kit.engines import pins
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.guard.answering.launches import expanded
from gitnexus_kit.guard.scopes import USER
from gitnexus_kit.install import fragments, hook_entries, host_files, mode, record, servers, wired
from gitnexus_kit.install.merging import Values, Wish
from gitnexus_kit.install.programs import Programs
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.settings import Settings
from gitnexus_kit.settings.cache import user_file
from gitnexus_kit.state.user import scope

RUN_INIT = "run `gitnexus-kit init --user`"
HOSTS = tuple(host for host in fragments.HOSTS if "user" in fragments.load(host))

_MOST_BYTES = 16 * 1024 * 1024  # Claude Code keeps its history beside its servers


def installed() -> InstallRecord | None:
    return record.load(scope())


def install(
    settings: Settings, choices: InstallRecord, found: servers.Commands, chosen_mode: str | None
) -> Workspace:
    space, programs = Workspace(scope(), choices, lambda path: True), Programs(choices.programs)
    kinds, wishes = fragments.needs(space.repo, settings), defaultdict[str, Wish](Wish)
    for host in choices.hosts:
        fragment = fragments.load(host)
        places = fragment["user"]
        if "hooks" in places:
            wish = wishes[locate(places["hooks"])]
            wish.hooks.update(fragments.hooks(host, kinds, programs, scope=USER))
            wish.header.update(fragment["hooks"].get("header", {}))
        if any(found.values()):
            wish = wishes[locate(places["server"])]
            wish.toml = places["server"].endswith(".toml")
            wish.values.append(partial(_server_entries, space.repo, fragment["server"], found))
        for name, source in places.get("files", {}).items():
            space.own(locate(name), host_files.render(source, kinds, programs, USER))
    for path, wish in wishes.items():
        space.draft.state(path, _MOST_BYTES)
        space.merge(path, wish)
    for name, command in found.items():
        if command:
            space.own(pins.pin_path(space.repo, name), json.dumps({"command": command}).encode())
    if chosen_mode:
        mode.store_in(space, user_file(), chosen_mode)
    if missing := [name for name, command in found.items() if not command]:
        space.say(f"{missing[0]} is not installed, so its server was not wired.")
    return space


def uninstall(choices: InstallRecord) -> Workspace:
    space = Workspace(scope(), choices, lambda path: True)
    for path in list(choices.files):
        space.draft.state(path, _MOST_BYTES)
        space.release(path)
    return space


def hooks_of(host: str) -> hook_entries.Hooks:
    return hook_entries.ours(wired.document(locate(fragments.load(host)["user"]["hooks"])))


def locate(name: str) -> str:
    return os.path.realpath(expanded(name, ""))


def _server_entries(
    repo: Repo, section: dict[str, Any], found: servers.Commands, theirs: dict[str, Any]
) -> Values:
    """A server that the user has already stays as it is: the hooks guard it too."""
    listed = theirs.get(section["under"])
    listed = listed if isinstance(listed, dict) else {}
    values: Values = {}
    for name, command in found.items():
        engine = engines.get(name)
        if (
            command
            and name not in listed
            and not any(servers.serves(engine, e) for e in listed.values())
        ):
            server = engines.indexer_of(name).server(repo, command)
            variables = {key: value for key, value in server.env.items() if value is not None}
            entry = servers.entry_for(section, engine, server.argv, variables, {})
            values[section["under"], name] = entry
    return values
