"""The table of gates. The rest of each is its module in guard/gates/."""

# By the key under `gates`: the module, the kind of tool, and what a shell line must hold.
GATES = {
    "search": ("search", "search", ("grep", "rg")),
    "read": ("read", "read", ("cat", "less", "more", "nl", "bat", "tac", "sed")),
    "impactBeforeEdit": ("edit", "edit", ()),
    "detectChangesBeforeCommit": ("commit", "", ("commit",)),
}
