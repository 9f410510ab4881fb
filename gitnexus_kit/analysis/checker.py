"""What the analysis asks of a type checker. `gitnexus_kit.checkers` has the real ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gitnexus_kit.symbols.outline import Spot


class Position(NamedTuple):
    """A use of a name."""

    path: str
    spot: Spot


class Target(NamedTuple):
    """Where a name is defined."""

    path: str  # empty outside the project's own files, as in a library
    line: int  # of the name, from 1
    library_file: str = ""  # outside them, the file's name with its folder: `stdlib/typing.pyi`


class Settled(NamedTuple):
    checker: str  # its name, such as `ty`
    targets: tuple[Target, ...]  # at least one; several for overloads and unions


class Error(NamedTuple):
    line: int  # from 1
    last_line: int
    column: int
    code: str  # the checker's own, such as `invalid-argument-type` or `2345`
    message: str  # it may quote the project's text

    @property
    def lines(self) -> range:
        return range(self.line, max(self.line, self.last_line) + 1)


class Checked(NamedTuple):
    """One file."""

    checker: str
    errors: tuple[Error, ...]
    unseen: frozenset[str]  # the files of this version that no import could lead it to


class Checker(Protocol):
    """It speaks for one version of the project."""

    def definitions(self, positions: Sequence[Position]) -> dict[Position, Settled]:
        """The first are asked first. What it cannot settle, or not in time, is left out."""

    def errors(self, paths: Sequence[str]) -> dict[str, Checked]:
        """Likewise."""

    def gives_errors(self, path: str) -> bool:
        """Whether it is of any use to ask for this file's."""


class NoChecker:
    def definitions(self, positions: Sequence[Position]) -> dict[Position, Settled]:
        return {}

    def errors(self, paths: Sequence[str]) -> dict[str, Checked]:
        return {}

    def gives_errors(self, path: str) -> bool:
        return False
