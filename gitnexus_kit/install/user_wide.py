"""Wires the hosts once, for every checkout of this user that has an index."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gitnexus_kit import engines
from gitnexus_kit.engines import pins
from gitnexus_kit.guard.answering.launches import expanded
from gitnexus_kit.guard.scopes import USER
from gitnexus_kit.install import (
    fragments,
    hook_entries,
    host_files,
    mode,
    record,
    relinked,
    server_lists,
    servers,
    wired,
)
from gitnexus_kit.install.merging import Wish
from gitnexus_kit.install.programs import Programs
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.install.server_lists import ServerList
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.resources import user_settings_file
from gitnexus_kit.settings import Settings
from gitnexus_kit.state.user import scope

RUN_INIT = "run `gitnexus-kit init --user`"
HOSTS = tuple(host for host in fragments.HOSTS if "user" in fragments.load(host))


def installed() -> InstallRecord | None:
    return record.load(scope())


def install(
    settings: Settings, choices: InstallRecord, commands: servers.Commands, stated: dict[str, str]
) -> Workspace:
    """`stated` holds the keys to store in the user's settings."""
    space, programs = Workspace(scope(), choices, lambda path: True), Programs(choices.programs)
    relinked.adopt(space, _host_paths(choices.hosts))
    kinds = fragments.needs(space.repo, settings)
    wishes: dict[str, Wish] = defaultdict(Wish)
    for host in choices.hosts:
        fragment = fragments.load(host)
        places = fragment["user"]
        if "hooks" in places:
            wish = wishes[locate(places["hooks"])]
            wish.hooks.update(fragments.hooks(host, kinds, programs, scope=USER))
            wish.header.update(fragment["hooks"].get("header", {}))
        lists = server_lists.of_user(host)
        for engine, command in commands.items():
            if command:
                _wish_server(space, wishes, lists, fragment["server"], engine, command)
        for name, source in places.get("files", {}).items():
            space.own(locate(name), host_files.render(source, kinds, programs, USER))
    for path, wish in wishes.items():
        space.merge(path, wish)
    for name, command in commands.items():
        if command:
            space.own(pins.pin_path(space.repo, name), json.dumps({"command": command}).encode())
    for key, value in stated.items():
        mode.store_in(space, user_settings_file(), key, value)
    if missing := [name for name, command in commands.items() if not command]:
        space.say(f"{missing[0]} is not installed, so its server was not wired.")
    return space


def uninstall(choices: InstallRecord) -> Workspace:
    space = Workspace(scope(), choices, lambda path: True)
    relinked.adopt(space, _host_paths(choices.hosts))
    for path in list(space.record.files):
        space.release(path)
    return space


def hooks_of(host: str) -> hook_entries.Hooks:
    return hook_entries.ours(wired.document(locate(fragments.load(host)["user"]["hooks"])))


def locate(name: str) -> str:
    return os.path.realpath(expanded(name, ""))


def _host_paths(hosts: list[str]) -> Iterator[str]:
    for host in hosts:
        places = fragments.load(host)["user"]
        names = [places.get("hooks"), *places["servers"], *places.get("files", ())]
        yield from (locate(name) for name in names if name)


def _wish_server(
    space: Workspace,
    wishes: dict[str, Wish],
    lists: list[ServerList],
    section: dict[str, Any],
    engine_name: str,
    command: list[str],
) -> None:
    """A server that the user has already stays as it is: the hooks guard it too."""
    engine = engines.get(engine_name)
    for server_list in lists:
        path = os.path.realpath(server_list.file)
        if path in space.record.files:  # so that an entry which is needed no more is taken out
            wishes[path].toml = server_list.is_toml
    if servers.list_with_own_entry(space, lists, engine):
        return
    server = engines.indexer_of(engine_name).server(space.repo, command)
    env = {**server.env, **server.private_env}  # this file is in no repository
    variables = {key: value for key, value in env.items() if value is not None}
    entry = servers.entry_for(section, engine, server.argv, variables, {})
    best, *_ = lists
    wish = wishes[os.path.realpath(best.file)]
    wish.toml = best.is_toml
    wish.values.append(lambda theirs: {(*best.keys, engine_name): entry})
