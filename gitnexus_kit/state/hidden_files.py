"""Notices when a file that the kit hides from git has changed. This is on the hooks' path.

Git overwrites an ignored file without asking, so only what is wholly the kit's may stay hidden.
Here that costs a stat for each file. `install/exclude.py` judges the ones that have changed.
"""

from __future__ import annotations

import os

from gitnexus_kit.git import commands as git
from gitnexus_kit.state import files, layout, own_process
from gitnexus_kit.text import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.git.repo import Repo

    # Stat data, by checkout and relative path.
    Found = dict[tuple[str, str], tuple[int, ...]]

NOT_HIDDEN = "# not hidden: "  # put before a rule to switch it off
_REVIEW_SECONDS = 10


def exclude_file(repo: Repo) -> str:
    return os.path.join(repo.common_dir, "info", "exclude")


def path_in(rule: str) -> str:
    """The relative path that one of the kit's rules names."""
    pieces = rule.removeprefix(NOT_HIDDEN)[1:].split("\\\\")
    return "\\".join(piece.replace("\\", "") for piece in pieces)


def checkouts(repo: Repo) -> list[str]:
    """The roots of all worktrees, since one exclude file serves them all."""
    folder = os.path.join(repo.common_dir, "worktrees")
    dot_gits = [repo.common_dir] if os.path.basename(repo.common_dir) == ".git" else []
    for name in files.names_in(folder):
        if named := os.fsdecode(files.read(os.path.join(folder, name, "gitdir"))).rstrip("\r\n"):
            dot_gits.append(os.path.realpath(os.path.join(folder, name, named)))
    return sorted({repo.root, *map(os.path.dirname, dot_gits)})


def present(repo: Repo) -> Found:
    """The files that the kit's rules hide now."""
    paths = {path_in(rule) for rule in _rules(repo) if rule.startswith("/")}
    found = {}
    for root in checkouts(repo) if paths else ():
        for path in paths:
            try:
                found[root, path] = files.stat_data(os.lstat(os.path.join(root, path)))
            except OSError:
                continue
    return found


def review_is_due(repo: Repo) -> bool:
    found = present(repo)
    if not found:
        return False
    stored = files.unpack(files.read(layout.HIDDEN_FILES.of(repo)))
    if not stored:
        return True
    seen, tracked = stored
    if any(seen.get(place) != status for place, status in found.items()):
        return True
    # No rule hides a tracked file, but `git rm --cached` ends that without touching it.
    return any(place in found and not git.is_tracked(*place) for place in tracked)


def remember(repo: Repo, found: Found, tracked: list[tuple[str, str]]) -> None:
    files.try_write(layout.HIDDEN_FILES.of(repo), files.pack((found, tracked)))


def watch(repo: Repo) -> None:
    """Waits for the review, because the next thing to happen may be a checkout."""
    if review_is_due(repo):
        own_process.run("gitnexus_kit.install.exclude", repo.root, _REVIEW_SECONDS)


def exposed(repo: Repo) -> list[str]:
    """The files of this checkout that git shows since the kit stopped hiding them."""
    paths = _given_up(repo)
    codes = git.status(repo.root, tuple(paths)) if paths else {}
    return [path for path in paths if codes.get(path) == "??"]


def news(repo: Repo) -> list[str]:
    """A notice for each file that this checkout has not been told about."""
    paths, mark = _given_up(repo), layout.NOT_HIDDEN.of(repo)
    told = files.unpack(files.read(mark)) or []
    if paths == told:
        return []
    files.try_write(mark, files.pack(paths))
    return [notice(path) for path in exposed(repo) if path not in told]


def notice(path: str) -> str:
    return (
        f"The kit no longer hides {quote(path)} from git, because here or in another worktree it "
        "holds something that is not the kit's, which a checkout could overwrite. The kit's "
        "entries name this machine's paths; before you commit it, run `gitnexus-kit init --shared`"
    )


def _given_up(repo: Repo) -> list[str]:
    return sorted({path_in(rule) for rule in _rules(repo) if rule.startswith(NOT_HIDDEN)})


def _rules(repo: Repo) -> list[str]:
    found, is_ours = [], False
    for line in os.fsdecode(files.read(exclude_file(repo))).replace("\r\n", "\n").split("\n"):
        if "# >>> gitnexus-kit" in line or line.startswith("# <<< gitnexus-kit"):
            is_ours = ">>>" in line
        elif is_ours:
            found.append(line)
    return found
