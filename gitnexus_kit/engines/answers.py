"""What the guard needs from an engine to repair one of its answers in place."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple, Protocol


class Named(NamedTuple):
    """A symbol as an answer names it, or without a name a file."""

    path: str
    name: str = ""
    id: str = ""  # the engine's own, if it has one


class Entry(NamedTuple):
    """A symbol at its place in an answer."""

    named: Named
    depth: int
    kind: str  # of its link, as in the symbol table


class Subject(NamedTuple):
    """What an answer is about, as the code has it now."""

    named: Named
    kind: str
    first_line: int
    last_line: int


class Answer(Protocol):
    subject: Named | None  # None if the engine did not find it
    link_kinds: Collection[str]  # those that it follows
    is_paged: bool  # it counts symbols that it does not list

    def set_subject(self, subject: Subject) -> None:
        """An answer that found nothing becomes an empty one about this symbol."""

    def add(self, entry: Entry, inward: bool) -> bool:
        """False if the answer has it already."""

    def remove(self, entry: Entry, inward: bool) -> bool:
        """False if the answer does not have it."""

    def move(self, named: Named, path: str) -> None: ...

    def text(self, findings: dict[str, Any]) -> str | None:
        """With the kit's findings at its head. None if that is longer than the call allows."""
