"""Wires each host: its hooks, its MCP server entries, and the files that are wholly the kit's."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from functools import partial

from gitnexus_kit import engines
from gitnexus_kit.install import fragments, hook_entries, merging, server_lists, servers, wired
from gitnexus_kit.install.merging import Wish
from gitnexus_kit.install.programs import CLI, PORTABLE, Programs
from gitnexus_kit.install.record import Touched, digest
from gitnexus_kit.install.workspace import Workspace, starts_alike
from gitnexus_kit.state import files


def wire(space: Workspace, kinds: list[str], commands: servers.Commands | None) -> None:
    """With `commands` None, the server entries stay as they are."""
    # By real path: hosts may share a file, by name or through a symlink.
    wishes: dict[str, Wish] = defaultdict(Wish)
    for host in space.record.hosts:
        fragment = fragments.load(host)
        hook_files = _hook_files(space, host, kinds)
        for path, programs in hook_files:
            wish = wishes[os.path.realpath(path)]
            wish.hooks.update(fragments.hooks(host, kinds, programs))
            wish.header.update(fragment["hooks"].get("header", {}))
        lists = server_lists.of_checkout(space.repo, host, space.record.shared)
        for engine, command in (commands or {}).items():
            chosen = servers.list_with_own_entry(space, lists, engines.get(engine)) or lists[0]
            wish = wishes[os.path.realpath(chosen.file)]
            wish.toml, wish.personal = chosen.is_toml, chosen.personal
            wish.values.append(partial(servers.entries, space, host, chosen, {engine: command}))
        if "hooks" in fragment and not hook_files:
            continue  # a worktree that needs no hooks file stays clean
        for name, source in fragment.get("files", {}).items():
            path = fragments.locate(space.repo, name)
            space.own(path, render(source, kinds, space.programs_for(path)))
    for path, wish in wishes.items():
        if commands is None and path in space.record.files:
            wish.values.append(partial(_unchanged, space.record.files[path].values))
        space.merge(path, wish)


def _unchanged(values: merging.Values, _: object) -> merging.Values:
    return values


def _hook_files(space: Workspace, host: str, kinds: list[str]) -> list[tuple[str, Programs]]:
    section = fragments.load(host).get("hooks")
    if section is None:
        return []
    path = fragments.locate(space.repo, section["file"])
    if "sharedFile" not in section:
        return [(path, space.programs_for(path))]
    # Claude Code skips its shared file when started in a subdirectory, so the personal one is
    # always wired. A command that stands in both runs once, if its text is the same.
    space.private.add(os.path.realpath(path))
    shared = fragments.locate(space.repo, section["sharedFile"])
    if space.record.shared:
        return [(shared, PORTABLE), (path, PORTABLE)]
    is_wired = os.path.realpath(path) in space.record.files
    if not is_wired and wired.main_checkout_guards(space.repo, host, kinds):
        return []  # a new file would make `git worktree remove` refuse
    by_team = hook_entries.GUARD.encode() in (space.draft.read(shared) or b"")
    return [(path, PORTABLE if by_team and space.kit_on_path else space.programs_for(path))]


def render(source: str, kinds: list[str], programs: Programs, scope: str = "") -> bytes:
    text = fragments.template("guards", source)
    if scope:
        text = text.replace('["opencode"]', json.dumps(["opencode", scope]))
    text = text.replace('"{{guard}}"', json.dumps(programs.path(hook_entries.GUARD)))
    text = text.replace('"{{needs}}"', json.dumps(kinds))
    return os.fsencode(text.replace("{{kit}}", programs.for_sh(CLI)))


def marked_files(space: Workspace) -> list[str]:
    """The untracked host files that name the kit, for when no record lists them."""
    marked = []
    for fragment in map(fragments.load, fragments.HOSTS):
        hooks = [fragment["hooks"]["file"]] if "hooks" in fragment else []
        for name in (*hooks, *fragment.get("files", ())):
            path = os.path.realpath(fragments.locate(space.repo, name))
            data = files.read(path)
            if CLI.encode() not in data or space.is_tracked(path):
                continue
            if name in hooks:
                marked.append(path)
            elif starts_alike(data, render(fragment["files"][name], [], PORTABLE)):
                marked.append(path)
                space.record.files[path] = Touched(None, digest(data), whole=True)
    return marked
