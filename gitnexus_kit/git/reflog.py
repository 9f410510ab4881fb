"""How HEAD has moved, by its reflog."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.git import commands

_ARRIVALS = ("checkout", "reset", "Branch")  # the last is a renaming
_ARRIVALS_IN_A_REBASE = ("(start)", "(finish)", "(abort)", "(reset)")


class Move(NamedTuple):
    commit: str  # where HEAD was after it
    first_parent: str  # empty for a first commit
    merged: str  # the second parent; empty unless the commit is a merge
    at: int  # in seconds since 1970
    subject: str  # such as "commit (amend): Fix it"

    @property
    def is_checkout(self) -> bool:
        return self.subject.startswith("checkout: ")

    @property
    def made_commit(self) -> bool:
        """If not, HEAD went to a commit that was there before."""
        action, _, rest = self.subject.partition(": ")
        if action.startswith("commit"):
            return True
        is_arrival = action in _ARRIVALS or action.endswith(_ARRIVALS_IN_A_REBASE)
        return bool(rest) and not is_arrival and not rest.lower().startswith("fast-forward")


def latest(root: str, most: int) -> list[Move]:
    """The newest first. There are none where the user has turned the reflog off."""
    form = ("-z", "--no-show-signature", "--date=unix", "--format=%H%n%P%n%gd%n%gs")
    listing = commands.run(root, "log", "--walk-reflogs", f"-{most}", *form, "HEAD", "--")
    moves = []
    for entry in commands.fields(listing):
        commit, parents, selector, subject = entry.split("\n", 3)
        at = int(selector.removeprefix("HEAD@{").removesuffix("}"))
        first_parent, merged, *_ = [*parents.split(), "", ""]
        moves.append(Move(commit, first_parent, merged, at, subject))
    return moves
