"""What the git hooks watch for in the files that `init` wired in the work tree."""

from __future__ import annotations

import os

from gitnexus_kit.git import commands as git
from gitnexus_kit.git import index_file
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout
from gitnexus_kit.text import name_some

IN_GIT_DIR = "git:"  # the install record's prefix for a path in the git folder
_NEVER_LOCAL = ("package.json", ".gitnexus-kit.yaml")
_ALWAYS_LOCAL = (".claude/settings.local.json", "lefthook-local.yml")


def have_changed(repo: Repo) -> bool:
    """Since this was last asked, or `remember` was called. It costs a stat for each."""
    if not os.path.exists(layout.INSTALL_RECORD.of(repo)):
        return False
    before = files.read(layout.WIRED_FILES.of(repo))
    return remember(repo) != before


def remember(repo: Repo) -> bytes:
    stat_data: dict[str, tuple[int, ...] | None] = {}
    for name in names(repo):
        try:
            stat_data[name] = files.stat_data(os.stat(repo.path(name)))
        except OSError:
            stat_data[name] = None
    stamp = ascii(stat_data).encode()
    files.try_write(layout.WIRED_FILES.of(repo), stamp)
    return stamp


def about_to_be_committed(repo: Repo) -> list[str]:
    """A warning, if `git add --all` has swept up files that are for this machine."""
    is_shared = files.read_json(layout.INSTALL_RECORD.of(repo)).get("shared")
    local = [name for name in names(repo) if name not in _NEVER_LOCAL]
    if is_shared:
        local = [name for name in local if name in _ALWAYS_LOCAL]
    if not (local and index_file.may_hold_any(repo, local)):  # spares most commits a process
        return []
    codes = git.status(repo.root, tuple(local), untracked=False)
    added = [name for name in local if codes.get(name, "").startswith("A")]
    if not added:
        return []
    return [
        f"This commit adds {name_some(added)}, which `init` wired for this machine. "
        "Before you push, take that out with `git rm --cached` and `git commit --amend`."
    ]


def names(repo: Repo) -> list[str]:
    record = files.read_json(layout.INSTALL_RECORD.of(repo))
    recorded = [*record.get("files", ()), *record.get("gitHooks", ())]
    return [name for name in recorded if not (os.path.isabs(name) or name.startswith(IN_GIT_DIR))]
