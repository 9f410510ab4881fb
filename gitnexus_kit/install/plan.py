"""Works out everything that `init`, `uninstall` or a rewiring would change."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from gitnexus_kit import engines
from gitnexus_kit.engines import pins
from gitnexus_kit.git import tracked_links
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import (
    draft,
    exclude,
    fragments,
    git_hooks,
    hook_entries,
    host_files,
    mode,
    npm_scripts,
    record,
    relinked,
    server_lists,
    servers,
    starter,
    wired,
)
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files, layout


def install(
    repo: Repo,
    settings: Settings,
    choices: InstallRecord,
    engine_commands: servers.Commands,
    consent: Callable[[str], bool],
    earlier: starter.Earlier | None = None,
    chosen_mode: str | None = None,
) -> Workspace:
    _refuse_tracked_links(repo, choices)
    space = Workspace(repo, choices, consent)
    relinked.adopt(space, _host_paths(repo, choices.hosts, choices.shared))
    host_files.wire(space, fragments.needs(repo, settings), engine_commands)
    git_hooks.wire(space)
    if choices.npm_scripts:
        npm_scripts.wire(space)
    for path in sorted(space.record.files.keys() - space.visited):
        if not (starter.is_settings_file(repo, path) or _is_of_another_profile(space, path)):
            space.release(path)
    starter.write(space, earlier)
    if chosen_mode:
        mode.store(space, chosen_mode)
    exclude.clear(space)
    _name_visible_files(space)
    _name_ignored_files(space)
    _name_rejected_files(space)
    if (choices.shared or choices.npm_scripts) and not space.kit_on_path:
        space.say(
            "Files that get committed call gitnexus-kit by name, and it is not on PATH. "
            "They do nothing here until it is."
        )
    return space


def rewire(repo: Repo, settings: Settings, installed: InstallRecord, unattended: bool) -> Workspace:
    """A tracked file changes only at a user's command, and only if `init` has wired it."""

    def consent(path: str) -> bool:
        wired_before = path in installed.files and hook_entries.GUARD.encode() in files.read(path)
        return wired_before and not unattended

    _refuse_tracked_links(repo, installed)
    space = Workspace(repo, installed, consent)
    host_files.wire(space, fragments.needs(repo, settings), None)
    exclude.clear(space)
    return space


def uninstall(repo: Repo, installed: InstallRecord | None) -> Workspace:
    """Without a record, it takes out what bears the kit's mark in files that are not tracked."""
    space = Workspace(repo, installed or InstallRecord(programs=""), consent=lambda path: True)
    relinked.adopt(space, _host_paths(repo, space.record.hosts, space.record.shared))
    for path in list(space.record.files):
        space.release(path)
    if not installed:
        _release_marked_files(space)
    others = record.other_checkouts(repo)
    git_hooks.unwire(space, keep_common=bool(others))
    if others and installed:
        space.say("The git hooks stay, because another worktree of this clone is guarded.")
    exclude.clear(space)
    return space


def remove_leftovers(space: Workspace) -> None:
    """After `uninstall`: the kit's own bookkeeping. The event log and the settings stay."""
    repo = space.repo
    paths = []
    for folder in (layout.FIRED.of(repo), layout.COMPILED_SETTINGS.of(repo)):
        paths += [os.path.join(folder, name) for name in files.names_in(folder)]
    if not record.other_checkouts(repo):
        paths += [pins.pin_path(repo, name) for name in engines.MODULES]
    paths += [layout.WIRED_FILES.of(repo), layout.README.of(repo)]
    for path in paths:
        files.remove(path)
    space.remove_empty_folders()
    draft.remove_empty([*map(os.path.dirname, paths), layout.folder_of(repo)])


def _host_paths(repo: Repo, hosts: Iterable[str], shared: bool) -> Iterator[str]:
    """The files that these hosts are wired in, by the names that the hosts use."""
    for host in hosts:
        fragment = fragments.load(host)
        hooks = fragment.get("hooks", {})
        names = [hooks.get("file")]
        if shared:
            names.append(hooks.get("sharedFile"))
        names += fragment.get("files", ())
        for name in filter(None, names):
            yield fragments.locate(repo, name)
        for server_list in server_lists.of_checkout(repo, host, shared):
            yield server_list.file


def _is_of_another_profile(space: Workspace, path: str) -> bool:
    """Claude Code's profiles share a checkout's hooks, but each has a list of servers."""
    if space.record.shared:
        return False
    own, *_ = server_lists.of_checkout(space.repo, "claude", shared=False)
    lists = {keys[:-1] for keys in space.record.files[path].values}
    return own.keys in lists and path != os.path.realpath(own.file)


def _refuse_tracked_links(repo: Repo, choices: InstallRecord) -> None:
    tracked_links.refuse(repo.root, *_host_paths(repo, choices.hosts, choices.shared))


def _release_marked_files(space: Workspace) -> None:
    named = _host_paths(space.repo, fragments.HOSTS, shared=False)
    linked = {os.path.realpath(path) for path in named if space.is_behind_tracked_link(path)}
    for path in host_files.marked_files(space):
        if path not in linked:
            with suppress(KitError):
                space.release(path)


def _name_ignored_files(space: Workspace) -> None:
    if not space.record.shared:
        return
    for path in sorted(space.record.files):
        to_add = space.in_checkout(path) and path not in space.private
        if to_add and (rule := exclude.ignored_by(space, path)):
            space.say(
                f"{space.show(path)} cannot be committed, because git ignores it ({rule}). "
                "Change that rule, or add the file with `git add -f`."
            )


def _name_visible_files(space: Workspace) -> None:
    """Files that git sees could be committed, although they are for this machine or this user."""
    visible = []
    for path in filter(space.in_checkout, [*space.record.files, *space.record.git_hooks]):
        if path.endswith(npm_scripts.FILE_NAME) or starter.is_settings_file(space.repo, path):
            continue
        is_local = space.programs_for(path).folder or path in space.private
        if is_local and not exclude.ignored_by(space, path):
            visible.append(space.show(path))
    if visible:
        space.say(
            f"These files stay visible to git, so that no checkout overwrites an edit of yours: "
            f"{', '.join(sorted(visible))}. They are for this machine, so do not commit them. "
            "`init --user` needs no file in a repository; `init --shared` writes files for a team."
        )


def _name_rejected_files(space: Workspace) -> None:
    for host in space.record.hosts:
        if section := fragments.load(host).get("hooks"):
            data = space.draft.read(fragments.locate(space.repo, section["file"]))
            if problem := wired.rejection(space.repo, host, data or b""):
                space.say(f"{problem}.")
