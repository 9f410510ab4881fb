"""What the report holds."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from gitnexus_kit.branch.unchecked import Unchecked
from gitnexus_kit.text import is_test

SCHEMA_VERSION = 1
MANY_CALLERS = 3


@dataclass(frozen=True)
class Caller:
    name: str  # empty for a file's top level
    path: str
    line: int
    depth: int
    source: str  # "graph", or "name" if some link on the way was read from the source
    calls: str  # the name that it reaches the symbol by
    lost: bool = False  # it called the symbol at the base, and no longer does


@dataclass(frozen=True)
class Use:
    name: str
    path: str
    line: int
    was_in: str


@dataclass(frozen=True)
class PossibleCaller:
    """It has the name, and nothing tells where that leads."""

    name: str
    path: str
    line: int


@dataclass
class Symbol:
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int  # at the base, if it was removed
    change: str  # added, removed, signature or body
    callers: list[Caller] = field(default_factory=list)
    tests: list[Caller] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)
    possible_callers: list[PossibleCaller] = field(default_factory=list)

    @property
    def users(self) -> list[Caller]:
        return [caller for caller in self.callers if not caller.lost]

    @property
    def lacks_test(self) -> bool:
        may_be_tested = self.tests or any(is_test(each.path) for each in self.possible_callers)
        return self.change != "removed" and not is_test(self.path) and not may_be_tested

    @property
    def untested(self) -> bool:
        return self.lacks_test and len(self.users) >= MANY_CALLERS


@dataclass
class Report:
    base: str
    base_ref: str
    engine: str
    files: int  # source files that differ
    symbols: list[Symbol]
    broken: list[Use]
    left_out: list[str]
    top_level: list[str] = field(default_factory=list)  # files changed only outside definitions
    unchecked: list[Unchecked] = field(default_factory=list)
    callers_complete: bool = True  # the graph was there, and could be corrected for the branch

    def may_hide(self, findings: tuple[str, ...]) -> list[Unchecked]:
        """The unchecked files that may hold one of these findings: `broken` or `untested`."""
        return [
            file
            for file in self.unchecked
            if ("broken" in findings and file.may_hide_broken)
            or ("untested" in findings and file.may_hide_untested)
        ]

    @property
    def may_lack_untested(self) -> bool:
        """Whether a definition without a test may have more callers than were found."""
        return not self.callers_complete and any(symbol.lacks_test for symbol in self.symbols)

    @property
    def untested(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.untested]

    def as_json(self) -> dict[str, Any]:
        symbols = [{**asdict(symbol), "untested": symbol.untested} for symbol in self.symbols]
        unchecked = [file._asdict() for file in self.unchecked]
        fields = {**asdict(self), "symbols": symbols, "unchecked": unchecked}
        return {"schemaVersion": SCHEMA_VERSION, **_camel(fields)}


def _camel(value: Any) -> Any:
    if isinstance(value, dict):
        keys = (key[0] + key.title().replace("_", "")[1:] for key in value)
        return dict(zip(keys, map(_camel, value.values()), strict=True))
    return [_camel(item) for item in value] if isinstance(value, list) else value
