"""Which of the wired files git ignores. The kit itself hides none."""

from __future__ import annotations

import os

from gitnexus_kit.git import commands as git
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.state.hidden_files import exclude_file
from gitnexus_kit.text import quote


def clear(space: Workspace) -> None:
    """Takes out the blocks that 0.2.0 put into .git/info/exclude, those of all worktrees."""
    path = exclude_file(space.repo)
    for name in blocks.names(space.draft.read(path)):
        space.write(path, blocks.take_out(space.draft.read(path), name))


def ignored_by(space: Workspace, path: str) -> str | None:
    """The rule that keeps an untracked file out of commits, once the plan is applied."""
    folder = os.path.dirname(path)
    is_behind_link = os.path.realpath(folder) != os.path.abspath(folder)  # git refuses to say
    if is_behind_link or space.is_tracked(path):
        return None
    query = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-vz", "--stdin")
    answer = git.fields(git.run(space.repo.root, *query, stdin=os.fsencode(path), accept=(0, 1)))
    if not answer:
        return None
    source, line_number, rule, *_ = answer
    if rule.startswith("!"):
        return None
    file = os.path.realpath(space.repo.path(source))
    if file == os.path.realpath(exclude_file(space.repo)):
        remaining_rules = os.fsdecode(space.draft.read(file) or b"").splitlines()
        if rule not in remaining_rules:
            return None
    return f"{quote(rule)} in {space.show(file)}:{line_number}"
