"""The table of gates. The rest of each is its module in guard/gates/."""

from typing import NamedTuple


class GateEntry(NamedTuple):
    module: str
    tool_kind: str
    shell_marks: tuple[str, ...]  # a shell line must hold one; guard/triage.py needs them too


# By the key under `gates`.
GATES = {
    "search": GateEntry("search", "search", ("grep", "rg")),
    "read": GateEntry("read", "read", ("cat", "less", "more", "nl", "bat", "tac", "sed")),
    "impactBeforeEdit": GateEntry("edit", "edit", ()),
    "detectChangesBeforeCommit": GateEntry("commit", "", ("commit",)),
}
