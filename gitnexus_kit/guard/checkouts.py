"""Which checkout a graph call is judged by: the one whose index will answer."""

from __future__ import annotations

import os

from gitnexus_kit import settings as settings_module
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard.launches import launch_of
from gitnexus_kit.model import Record
from gitnexus_kit.text import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.engines.base import Engine, Target
    from gitnexus_kit.git.repo import Repo
    from gitnexus_kit.guard.launches import Launch
    from gitnexus_kit.guard.visit import Visit
    from gitnexus_kit.model import GraphCall
    from gitnexus_kit.settings import Settings


class Subject(Record):
    repo: Repo
    settings: Settings
    redirect: str = ""  # the argument that would make the server answer about `repo`
    unchecked: str = ""  # why a fresh index of `repo` would say nothing about the answer
    unrelated: bool = False  # nor would a stale one


def subject_of(visit: Visit, call: GraphCall, engine: Engine) -> Subject:
    home = Subject(repo=visit.repo, settings=visit.settings)
    # A server stays where the host started it, wherever the agent goes.
    server_dir = call.shell_dir or visit.call.project_dir or visit.call.cwd
    launch = launch_of(visit, call, engine, server_dir)
    if launch and launch.machine:
        return home.replace(unchecked=f"its server is at {quote(launch.machine)}", unrelated=True)
    usual = engine.target(call.arguments, server_dir)
    target = _target_of(launch, call, engine) if launch else usual
    lost = "the line does not tell in which folder it runs" if call.shell_lost else ""
    home = home.replace(unchecked=target.unchecked or lost)
    place = target.index or target.root
    if place is None:
        return home

    owner = _owner(target, engine, home.repo)
    if owner is None and os.path.exists(place):
        cause = f"the answer comes from {quote(place)}, which is no index that the kit keeps"
        return home.replace(unchecked=cause, unrelated=True)
    if owner is None and (launch or target.named != "no"):
        # A container's path or an unknown placeholder may well stand for this checkout.
        return home.replace(unchecked=f"{quote(place)} is to answer, and was not found")
    if owner is None or owner.root == home.repo.root:
        return home

    named = usual.named
    if owner.root != usual.root and named != "by path":
        # The agent wrote a shell line itself, but a server's entry knows nothing of its worktree.
        named = "by path" if call.shell_dir else "by name"
    same_clone = owner.common_dir == home.repo.common_dir
    went_there = bool(call.shell_dir) and git_repo.find(call.shell_dir) == owner
    if named == "by path" or (named == "by name" and not same_clone) or went_there:
        return home.replace(repo=owner, settings=settings_module.load(owner))
    return home.replace(redirect=engine.argument_for(home.repo.root))


def _target_of(launch: Launch, call: GraphCall, engine: Engine) -> Target:
    """Only a hook has variables to swap in, and it has one thread."""
    given = {name: value for name, value in call.arguments.items() if value}
    own = {name: os.environ.get(name, "") for name in launch.variables}
    try:
        _export(launch.variables)
        target = engine.target({**launch.arguments, **given}, launch.folder)
        if own and target.root and not target.index:
            return target.replace(index=engine.index_path(target.root))
        return target
    finally:
        _export(own)


def _export(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


def _owner(target: Target, engine: Engine, home: Repo) -> Repo | None:
    """The checkout for which the kit checks and refreshes what will answer."""
    for folder in filter(None, (target.root, os.path.dirname(target.index))):
        repo = home if folder == home.root else git_repo.find(folder)
        if repo is None:
            continue
        if target.index and _same(engine.index_path(repo.root), target.index):
            return repo
        if not target.index and repo.root == folder:
            return repo
    return None


def _same(one: str, other: str) -> bool:
    return one == other or os.path.realpath(one) == os.path.realpath(other)
