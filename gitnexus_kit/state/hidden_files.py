"""Brings back into git's sight the files that 0.2.0 hid. This is on the hooks' path.

Git overwrites an ignored file without asking, so the kit hides none.
"""

from __future__ import annotations

import os

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files
from gitnexus_kit.text import name_some


def exclude_file(repo: Repo) -> str:
    return os.path.join(repo.common_dir, "info", "exclude")


def checkouts(repo: Repo) -> list[str]:
    """The roots of all worktrees, since one exclude file serves them all."""
    folder = os.path.join(repo.common_dir, "worktrees")
    dot_gits = [repo.common_dir] if os.path.basename(repo.common_dir) == ".git" else []
    for name in files.names_in(folder):
        if named := os.fsdecode(files.read(os.path.join(folder, name, "gitdir"))).rstrip("\r\n"):
            dot_gits.append(os.path.realpath(os.path.join(folder, name, named)))
    return sorted({repo.root, *map(os.path.dirname, dot_gits)})


def stop_hiding(repo: Repo) -> str | None:
    """Drops the kit's rules from the exclude file. Gives a notice."""
    path = os.path.realpath(exclude_file(repo))
    kept, dropped, is_ours = [], [], False
    for line in files.read(path).splitlines(keepends=True):
        rule = os.fsdecode(line).rstrip("\r\n")
        if "# >>> gitnexus-kit" in rule or rule.startswith("# <<< gitnexus-kit"):
            is_ours = ">>>" in rule
        if is_ours and rule.startswith("/"):
            dropped.append(rule[1:])
        else:
            kept.append(line)
    if not dropped or not files.try_write(path, b"".join(kept)):
        return None
    return (
        f"Git now sees {name_some(sorted(set(dropped)))}, since a checkout overwrites a hidden "
        "file without asking. The kit's entries name this machine's paths, so do not commit them; "
        "run `gitnexus-kit init`"
    )
