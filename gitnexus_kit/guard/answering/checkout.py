"""Which checkout a graph call is judged by: the one whose index will answer."""

import os
from typing import NamedTuple

from gitnexus_kit import engines
from gitnexus_kit import settings as settings_module
from gitnexus_kit.engines.base import Calls, Target
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.guard.answering.launches import Launch, launch_of
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import quote


class AnsweringCheckout(NamedTuple):
    repo: Repo
    settings: Settings
    redirect: str = ""  # the argument that would make the server answer about `repo`
    unchecked: str = ""  # why a fresh index of `repo` would say nothing about the answer
    unrelated: bool = False  # nor would a stale one


def answering_checkout(context: HookContext, call: GraphCall) -> AnsweringCheckout:
    home = AnsweringCheckout(repo=context.repo, settings=context.settings)
    calls = engines.calls_of(call.engine)
    # A server stays where the host started it, wherever the agent goes.
    server_dir = call.shell_dir or context.call.project_dir or context.call.cwd
    launch = launch_of(context, call, server_dir)
    if launch and launch.machine:
        return home._replace(unchecked=f"its server is at {quote(launch.machine)}", unrelated=True)
    usual = calls.target(call.arguments, server_dir, os.environ)
    target = _target_of(launch, call, calls) if launch else usual
    lost = "the line does not tell in which folder it runs" if call.shell_lost else ""
    home = home._replace(unchecked=target.unchecked or lost)
    place = target.index_path or target.root
    if place is None:
        return home

    owner = _owner(target, calls, home.repo)
    if owner is None and os.path.exists(place):
        cause = f"the answer comes from {quote(place)}, which is no index that the kit keeps"
        return home._replace(unchecked=cause, unrelated=True)
    if owner is None and (launch or target.named != "no"):
        # A container's path or an unknown placeholder may well stand for this checkout.
        return home._replace(unchecked=f"{quote(place)} is to answer, and was not found")
    folder = calls.diffed_folder(call.tool, call.arguments, server_dir)
    diffed = git_repo.find(folder) if os.path.isdir(folder) else None
    if owner and diffed and _same(owner.common_dir, diffed.common_dir):
        return _by_worktree(home, call, diffed, owner)
    if owner is None or _same(owner.root, home.repo.root):
        return home

    named = usual.named
    if owner.root != usual.root and named != "by path":
        # The agent wrote a shell line itself, but a server's entry knows nothing of its worktree.
        named = "by path" if call.shell_dir else "by name"
    same_clone = _same(owner.common_dir, home.repo.common_dir)
    went_there = bool(call.shell_dir) and git_repo.find(call.shell_dir) == owner
    if named == "by path" or (named == "by name" and not same_clone) or went_there:
        return home._replace(repo=owner, settings=settings_module.load(owner))
    return home._replace(redirect=f"{calls.checkout_argument}={quote(home.repo.root)}")


def _by_worktree(
    home: AnsweringCheckout, call: GraphCall, worktree: Repo, owner: Repo
) -> AnsweringCheckout:
    """For a call that looks up the changes of `worktree` in the index of `owner`."""
    checkout = home
    if not _same(worktree.root, home.repo.root):
        checkout = home._replace(repo=worktree, settings=settings_module.load(worktree))
    if _same(worktree.root, owner.root) or _hold_same_files(call.engine, worktree, owner):
        return checkout
    argument = f"{engines.calls_of(call.engine).checkout_argument}={quote(worktree.root)}"
    return checkout._replace(
        unchecked=f"the symbols come from the index of {quote(owner.root)}; "
        f"pass {argument} to use that worktree's own"
    )


def _hold_same_files(engine: str, first: Repo, second: Repo) -> bool:
    read_index = engines.get(engine).read_index
    _, first_digests = read_index(first)
    if first_digests is None:
        return False
    _, second_digests = read_index(second)
    return first_digests == second_digests


def answering_root(context: HookContext, call: GraphCall) -> Repo | None:
    """The checkout whose own index will answer, wherever the agent is."""
    calls = engines.calls_of(call.engine)
    server_dir = call.shell_dir or context.call.project_dir or context.call.cwd
    if launch := launch_of(context, call, server_dir):
        target = Target(root=None) if launch.machine else _target_of(launch, call, calls)
    else:
        target = calls.target(call.arguments, server_dir, os.environ)
    return _owner(target, calls, context.repo._replace(root=""))


def _target_of(launch: Launch, call: GraphCall, calls: Calls) -> Target:
    given = {name: value for name, value in call.arguments.items() if value}
    variables = {**os.environ, **launch.variables}
    target = calls.target({**launch.arguments, **given}, launch.folder, variables)
    if launch.variables and target.root and not target.index_path:
        return target._replace(index_path=calls.index_path(target.root, variables))
    return target


def _owner(target: Target, calls: Calls, home: Repo) -> Repo | None:
    """The checkout for which the kit checks and refreshes what will answer."""
    for folder in filter(None, (target.root, os.path.dirname(target.index_path))):
        repo = home if folder == home.root else git_repo.find(folder)
        if repo is None:
            continue
        if target.index_path and _same(calls.index_path(repo.root, os.environ), target.index_path):
            return repo
        if not target.index_path and _same(repo.root, folder):
            return repo
    return None


def _same(first: str, second: str) -> bool:
    """Some file systems take a name in any letter case."""
    if first == second or os.path.realpath(first) == os.path.realpath(second):
        return True
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)
