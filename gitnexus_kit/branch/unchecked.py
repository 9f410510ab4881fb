"""The files that a comparison could not look into."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from gitnexus_kit.text import name_some

AT_THE_BASE = " at the base"  # ends a reason that is about the older version


class Step(str, Enum):
    COMPARE = "compared"
    SEARCH = "searched"
    TYPE_CHECK = "checked for type errors"


class Unchecked(NamedTuple):
    path: str
    step: Step  # what it could not be
    reason: str  # follows "it" in a sentence
    may_hide_broken: bool
    may_hide_untested: bool
    fetch_with: str = ""  # the command that gets it, in a partial clone

    @property
    def is_at_base(self) -> bool:
        return self.reason.endswith(AT_THE_BASE)


def sentences(files: Iterable[Unchecked]) -> list[str]:
    """One for each cause. Files that may hide a broken use are named first."""
    paths_by_cause: dict[str, list[str]] = {}
    for file in sorted(files, key=lambda file: not file.may_hide_broken):
        cause = f"Not {file.step.value}, since it {file.reason}"
        if file.fetch_with:
            cause += f" (`{file.fetch_with}` fetches it)"
        paths_by_cause.setdefault(cause, []).append(file.path)
    lines = []
    for cause, paths in paths_by_cause.items():
        lines.append(f"{cause}: {name_some(list(dict.fromkeys(paths)))}")
    return lines
