"""The wording of the rule `broken-uses`.

`found` holds the sure and the possible breaks. `gaps` are sentences on what was not looked into.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.policy.notices import signed
from gitnexus_kit.text import count, quote

RULE = "broken-uses"
OUT_OF_TIME = "The search for broken uses ran out of time."
_MOST_LISTED = 30
_MOST_POSSIBLE = 15


class BrokenPlace(NamedTuple):
    """All that an answer tells of a break."""

    path: str
    line: int
    reason: str
    is_sure: bool


def place(broken: Break | BrokenPlace) -> str:
    return f"{quote(broken.path)}:{broken.line}"


def listing(found: Sequence[Break | BrokenPlace]) -> list[str]:
    """A line for each sure break, with its reason, and one line for all possible ones."""
    sure = [each for each in found if each.is_sure]
    lines = [f"- {place(each)}: {each.reason}" for each in _most_telling(sure)]
    if len(sure) > _MOST_LISTED:
        lines.append(f"- and {len(sure) - _MOST_LISTED:,} more; search for these names")
    possible = list(dict.fromkeys(place(each) for each in found if not each.is_sure))
    if possible:
        listed = ", ".join(possible[:_MOST_POSSIBLE])
        if len(possible) > _MOST_POSSIBLE:
            listed += f" and {len(possible) - _MOST_POSSIBLE:,} more"
        lines.append(f"Possibly broken: {listed}.")
    return lines


def in_answer(found: Sequence[BrokenPlace]) -> str:
    return signed(RULE, "Code still uses what has been changed or removed:", *listing(found))


def at_turn_end(found: Sequence[Break], gaps: Sequence[str]) -> str:
    return signed(
        RULE,
        f"The changes since this turn began leave {_number_of(found)}:",
        *listing(found),
        *gaps,
        "Mend that before you stop, or say why it should stay. This is said once.",
    )


def at_commit(found: Sequence[Break], gaps: Sequence[str], way_out: str = "") -> str:
    return signed(RULE, f"This commit leaves {_number_of(found)}:", *listing(found), *gaps, way_out)


def way_out_of_commit(program: str) -> str:
    return (
        "`preCommit: require` fails it. Mend that, stage it and commit again, "
        f'or: {program} fallback "<why>"'
    )


def after_rename(found: Sequence[Break], gaps: Sequence[str]) -> str:
    if not any(each.is_sure for each in found):
        return signed(
            RULE, "The rename may not be complete.", *listing(found), *gaps, "Check them."
        )
    return signed(
        RULE,
        "The rename is not complete. These places did not follow it:",
        *listing(found),
        *gaps,
        "Edit them yourself.",
    )


def not_all_checked(gaps: Sequence[str], way_out: str = "") -> str:
    return signed(RULE, "Not all changes could be checked for broken uses.", *gaps, way_out)


def _most_telling(sure: list[Break | BrokenPlace]) -> list[Break | BrokenPlace]:
    """Each reason comes before a second file, and each file before a second line."""
    firsts_of_reason: dict[str, Break | BrokenPlace] = {}
    firsts_of_file: dict[tuple[str, str], Break | BrokenPlace] = {}
    for each in sure:
        firsts_of_reason.setdefault(each.reason, each)
        firsts_of_file.setdefault((each.reason, each.path), each)
    by_rank = dict.fromkeys([*firsts_of_reason.values(), *firsts_of_file.values(), *sure])
    return sorted(list(by_rank)[:_MOST_LISTED], key=lambda each: (each.path, each.line))


def _number_of(found: Sequence[Break]) -> str:
    return count(sum(each.is_sure for each in found), "broken use")
