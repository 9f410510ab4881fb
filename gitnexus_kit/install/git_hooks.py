"""Adds the kit to git's hooks, beside whatever runs there, and takes it out again."""

from __future__ import annotations

import os

from gitnexus_kit.install import hook_folder, lefthook, shims
from gitnexus_kit.install.draft import File, Link, State
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.hook_folder import FILE_NAMES, HOOKS, LEGACY, RESTORER, HookFolder
from gitnexus_kit.install.programs import GITHOOK
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.state import files
from gitnexus_kit.text import quote

_MOST_BYTES = 256 * 1024 * 1024  # a hook may be a compiled program


def wire(space: Workspace) -> None:
    folder = hook_folder.find(space.repo)
    wired: set[str] = set()
    if folder.switched_off:
        space.say("No git hooks were added: core.hooksPath switches them off. Agents are guarded.")
    elif folder.tracked_link:
        space.say(
            f"No git hooks were added, because git tracks the link {quote(folder.tracked_link)}, "
            "which leads to them. Agents are still guarded."
        )
    elif folder.shared:
        space.say(
            f"No git hooks were added, because other checkouts may share "
            f"{space.show(folder.path)}. Agents are still guarded. To refresh after commits too, "
            f"call `{GITHOOK} post-commit` from the post-commit hook there."
        )
    else:
        managed = [
            hook for hook in HOOKS if hook_folder.is_lefthook(_data(space, folder.path, hook))
        ]
        config, joined = lefthook.join(space, managed)
        wired = {config, *(_join(space, folder, hook) for hook in HOOKS if hook not in joined)}
        if folder.husky_scripts:
            wired.add(_outlast_husky(space, folder, wired))
    wired.discard("")
    stuck = [
        path for path in _files_with_block(space, folder) - wired if not _take_out(space, path)
    ]
    # A tracked hook that already had the block belongs to the team.
    ours = {*space.record.git_hooks, *(change.path for change in space.changes())}
    kept = {path for path in wired if path in ours or not space.is_tracked(path)}
    space.record.git_hooks = sorted({*kept, *stuck})


def unwire(space: Workspace, keep_common: bool) -> None:
    """With `keep_common`, the hooks that the clone's other worktrees also run stay."""
    for path in sorted(_files_with_block(space, hook_folder.find(space.repo))):
        if space.in_checkout(path) or not keep_common:
            _take_out(space, path)
    if keep_common:
        return
    for path in space.record.git_hooks:
        if _kept(space, path):
            space.say(
                f"Your earlier hook is still in {space.show(_kept_path(path))}, "
                f"because {space.show(path)} has changed since."
            )


def _join(space: Workspace, folder: HookFolder, hook: str) -> str:
    """The file that now holds the block, or nothing."""
    path = os.path.join(folder.path, hook)
    data = _data(space, folder.path, hook)
    if scripts := folder.husky_scripts:
        script = os.path.join(scripts, hook)
        has_block = blocks.body(_data(space, scripts, hook)) is not None
        changeable = has_block or space.record.shared or not space.is_tracked(script)
        if not os.path.islink(script) and (changeable or space.may_change(script)):
            return _add_block(space, script, hook)  # husky runs it with sh, whatever it starts with
    elif hook_folder.is_pre_commit_framework(data):
        path += LEGACY  # the framework runs this file first, and keeps it when it reinstalls
    elif hook_folder.is_lefthook(data):
        _say_rewritten(space, path, "lefthook")
    state = _state(space, path)
    if isinstance(state, File) and not _takes_a_block(state) and _is_only_ours(state, path):
        state = File(state.data, 0o755)
        space.draft.place(path, state)
    if state is None or _takes_a_block(state):
        return _add_block(space, path, hook)
    if space.is_tracked(path) or _kept(space, path) not in (None, state):
        space.say(
            f"Left {space.show(path)} alone: it is not a plain shell script, and cannot be moved. "
            f"Make it run `{GITHOOK} {hook}`."
        )
        return ""
    _move_aside(space, path, state)
    return _add_block(space, path, hook)


def _outlast_husky(space: Workspace, folder: HookFolder, wired: set[str]) -> str:
    """The hook that restores the blocks in husky's generated scripts, or nothing."""
    held = {}  # the kit's lines in each generated script
    for hook in HOOKS:
        path = os.path.join(folder.path, hook)
        if path in wired:
            held[path] = blocks.body(_data(space, path)) or ""
    restorer = os.path.join(folder.path, RESTORER)
    state = _state(space, restorer)
    if isinstance(state, File) and _is_only_ours(state, restorer):
        state = File(state.data, 0o755)
    taken = state is not None and not _takes_a_block(state)
    if not held or taken or any(map(space.is_tracked, [restorer, *held])):
        for path in held:
            _say_rewritten(space, path, "husky")
        return ""
    lines = shims.restorer({os.path.basename(path): body for path, body in held.items()})
    space.draft.place(restorer, state)
    data = state.data if isinstance(state, File) else None
    space.write(restorer, blocks.put(data, lines, opening=shims.SHEBANG), 0o755)
    space.say(
        f"husky rewrites {', '.join(map(space.show, held))} when it reinstalls. "
        f"{space.show(restorer)} then puts the kit's lines back when git next writes its index."
    )
    return restorer


def _say_rewritten(space: Workspace, path: str, manager: str) -> None:
    space.say(
        f"{manager} rewrites {space.show(path)} when it reinstalls. "
        "`gitnexus-kit status` will then ask you to run init again."
    )


def _takes_a_block(state: File | Link) -> bool:
    """A link may lead to a shared script, and a hook that is not executable is switched off."""
    if isinstance(state, Link) or not hook_folder.is_shell_script(state.data):
        return False
    if hook_folder.reads_itself(state.data) and blocks.body(state.data) is None:
        return False
    return os.name == "nt" or bool((state.mode or 0) & 0o100)


def _is_only_ours(state: File, path: str) -> bool:
    return blocks.take_out(state.data) in (None, shims.chain(*os.path.split(path)))


def _add_block(space: Workspace, path: str, hook: str) -> str:
    state = _state(space, path)
    data = state.data if isinstance(state, File) else None
    joined = blocks.put(data, shims.block(hook, space.programs_for(path)), opening=shims.SHEBANG)
    return path if space.write(path, joined, 0o755) else ""


def _move_aside(space: Workspace, path: str, state: File | Link) -> None:
    folder, name = os.path.split(path)
    space.draft.place(_kept_path(path), state)
    space.draft.place(path, File(shims.chain(folder, name), 0o755))
    if os.name == "nt":
        return
    # The hook may look for helpers in its own folder, or be a link to another hook there.
    for helper in files.names_in(folder):
        link = _kept_path(os.path.join(folder, helper))
        # A link to a script that calls the link would run for ever.
        loops = helper in FILE_NAMES and shims.KEPT_SUFFIX.encode() in _data(space, folder, helper)
        if not (loops or helper.endswith(".sample")) and _state(space, link) is None:
            space.draft.place(link, _link_to(folder, helper))


def _files_with_block(space: Workspace, folder: HookFolder) -> set[str]:
    """Every file with a block of this install's, also where a hook manager has moved it."""
    recorded = space.record.git_hooks
    folders = {os.path.dirname(path) for path in recorded if not path.endswith((".yml", ".yaml"))}
    if not folder.shared:
        folders |= {folder.path, folder.husky_scripts or folder.path}
    paths = set(recorded)
    for place in folders:
        paths.update(os.path.join(place, name) for name in (*FILE_NAMES, RESTORER))
    with_block = {path for path in paths if blocks.body(_data(space, path)) is not None}
    return {path for path in with_block if path in recorded or not space.is_tracked(path)}


def _take_out(space: Workspace, path: str) -> bool:
    if space.is_behind_tracked_link(path):
        return False
    folder = os.path.dirname(path)
    rest = blocks.take_out(_data(space, path))
    name = next((name for name in FILE_NAMES if rest == shims.chain(folder, name)), None)
    if name is None:
        return space.write(path, rest)
    moved = os.path.join(folder, name)
    space.draft.place(path, _kept(space, moved))
    space.draft.place(_kept_path(moved), None)
    space.record.folders.append(shims.kept_folder(folder))
    if not any(_kept(space, os.path.join(folder, name)) for name in FILE_NAMES):
        for helper in files.names_in(shims.kept_folder(folder)):
            link = _kept_path(os.path.join(folder, helper))
            if os.path.islink(link) and _state(space, link) == _link_to(folder, helper):
                space.draft.place(link, None)
    return True


def _kept(space: Workspace, path: str) -> State:
    """The hook that was moved from this path. A link back to the path is only the kit's."""
    state = _state(space, _kept_path(path))
    return None if state == _link_to(*os.path.split(path)) else state


def _kept_path(path: str) -> str:
    return os.path.join(shims.kept_folder(os.path.dirname(path)), os.path.basename(path))


def _link_to(folder: str, name: str) -> Link:
    return Link(os.path.join("..", os.path.basename(folder), name))


def _state(space: Workspace, path: str) -> State:
    return space.draft.state(path, _MOST_BYTES)


def _data(space: Workspace, *parts: str) -> bytes:
    state = _state(space, os.path.join(*parts))
    return state.data if isinstance(state, File) else b""
