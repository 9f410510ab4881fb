"""How a message is signed, and the messages that need no facts about an index.

Every hook loads this. The wording of blocks and warnings is in `messages`, which few calls need.
"""

from __future__ import annotations

from gitnexus_kit.text import quote, shortened

_MOST_LINE_CHARACTERS = 2000
EDIT_BY_HAND = (
    "To go on without the graph, search for the uses and edit the files yourself. "
    "A dry run of this tool is a place to start."
)


def signed(rule: str, *lines: str) -> str:
    """A message with its sender and rule id."""
    bounded = (shortened(line, _MOST_LINE_CHARACTERS) for line in lines if line)
    return "\n".join(bounded) + f" [gitnexus-kit: {rule}]"


def not_checked(cause: str) -> str:
    """For a call that passes because the guard itself got nowhere."""
    return signed(
        "classical-fallback",
        f"Whether the code graph is current could not be checked: {cause}. "
        "Confirm its answers against the files.",
    )


_GUARD_FAILURE = "the guard failed; `gitnexus-kit doctor` has the error"
GUARD_FAILED = not_checked(_GUARD_FAILURE)
WRITE_NOT_CHECKED = signed(
    "stale-write",
    f"This tool would rewrite files from a graph that could not be checked: {_GUARD_FAILURE}.",
    EDIT_BY_HAND,
)


def own_indexing(program: str) -> str:
    return signed(
        "use-refresh",
        f"`{program} refresh` does this with the options that the index was built with, and checks "
        "the result. `status` says whether it is needed: a new commit alone makes nothing stale.",
    )


def bad_settings(problems: tuple[str, ...], unknown: tuple[str, ...]) -> str:
    voided, skipped = ("; ".join(map(quote, each)) for each in (problems, unknown))
    return signed(
        "bad-settings",
        voided and f"The last good settings apply, because of a mistake: {voided}.",
        skipped and f"The settings apply, apart from: {skipped}.",
    )
