"""Runs the kit's part of each git hook, and none of the user's own."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import hook_folder, lefthook, shims
from gitnexus_kit.install.doctor import probe
from gitnexus_kit.install.doctor.check import Check, failed, skipped
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.hook_folder import HOOKS, LEGACY, HookFolder
from gitnexus_kit.install.programs import GITHOOK, PORTABLE, Programs
from gitnexus_kit.install.record import InstallRecord, shown
from gitnexus_kit.install.wired import RUN_INIT
from gitnexus_kit.state import files
from gitnexus_kit.text import quote


def hooks(repo: Repo, installed: InstallRecord) -> Iterator[Check]:
    folder = hook_folder.find(repo)
    if folder.shared:
        why = f"none are wired, because other checkouts may share {shown(repo, folder.path)}"
        if folder.tracked_link:
            why = f"none are wired, because git tracks the link {quote(folder.tracked_link)}"
        yield skipped("git hooks", "core.hooksPath turns them off" if folder.switched_off else why)
        return
    for hook in HOOKS:
        yield _hook(repo, installed, folder, hook)


def _hook(repo: Repo, installed: InstallRecord, folder: HookFolder, hook: str) -> Check:
    name, entry = f"git {hook}", os.path.join(folder.path, hook)
    scripts = _scripts_reached(repo, folder, hook)
    if not scripts:
        return failed(name, f"{shown(repo, entry)} does not run the kit", RUN_INIT)
    if not os.access(entry, os.X_OK):
        return failed(name, f"{shown(repo, entry)} is not executable, so git skips it", RUN_INIT)
    for programs in (Programs(installed.programs), PORTABLE):
        for script in (shims.block(hook, programs), lefthook.command(hook, programs)):
            if script in scripts:
                argv = ["sh", "-c", script.replace(" {0}", "")]
                return probe.run(repo, name, hook, argv, programs.path(GITHOOK))
    return failed(name, "the kit's lines are not the ones that this install writes", RUN_INIT)


def _scripts_reached(repo: Repo, folder: HookFolder, hook: str) -> list[str]:
    """The kit's shell text that git gets to, directly or through a hook manager."""
    entry = os.path.join(folder.path, hook)
    data = files.read(entry)
    scripts = [blocks.body(data)]
    if data and folder.husky_scripts:
        scripts.append(blocks.body(files.read(os.path.join(folder.husky_scripts, hook))))
    if hook_folder.is_pre_commit_framework(data) and os.access(entry + LEGACY, os.X_OK):
        scripts.append(blocks.body(files.read(entry + LEGACY)))
    if hook_folder.is_lefthook(data) and (config := lefthook.local_file(repo)):
        scripts.append(lefthook.command_in(files.read(config), hook))
    return [script for script in scripts if script]
