"""Which checkout a graph call is judged by."""

from __future__ import annotations

from gitnexus_kit import settings as settings_module
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.model import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.engines.base import Engine
    from gitnexus_kit.git.repo import Repo
    from gitnexus_kit.guard.visit import Visit
    from gitnexus_kit.model import GraphCall
    from gitnexus_kit.settings import Settings


class Subject(Record):
    repo: Repo
    settings: Settings
    redirect: str = ""  # the argument that would make the server answer about `repo`
    unchecked: str = ""  # why a fresh index of `repo` would say nothing about the answer


def subject_of(visit: Visit, call: GraphCall, engine: Engine) -> Subject:
    # A server stays where the host started it, wherever the agent goes.
    server_dir = call.shell_dir or visit.call.project_dir or visit.call.cwd
    target = engine.target(call.arguments, server_dir)
    home = Subject(repo=visit.repo, settings=visit.settings, unchecked=target.unchecked)
    if target.root in (None, home.repo.root):
        return home
    other = git_repo.find(target.root or "")
    if other is None or other.root != target.root:
        return home
    same_clone = other.common_dir == home.repo.common_dir
    went_there = bool(call.shell_dir) and git_repo.find(call.shell_dir) == other
    if target.named == "by path" or (target.named == "by name" and not same_clone) or went_there:
        return home.replace(repo=other, settings=settings_module.load(other))
    return home.replace(redirect=engine.argument_for(home.repo.root))
