"""What the report holds."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from gitnexus_kit.branch.unchecked import Unchecked

SCHEMA_VERSION = 1
MANY_CALLERS = 3


class Status(str, Enum):
    """What the branch did about a direct caller's use, the most urgent first."""

    BROKEN = "broken"
    POSSIBLY_BROKEN = "possiblyBroken"
    UNCHANGED = "unchanged"
    UPDATED = "updated"
    NEW = "new"
    LOST = "lost"


class Tested(str, Enum):
    YES = "yes"
    NO = "no"
    POSSIBLY = "possibly"  # test code may reach it, in a way that cannot be followed
    UNKNOWN = "unknown"  # files that may hold the way to a test could not be read
    NOT_SOUGHT = "notSought"  # no sure call leads to a test, and it has too few callers to matter


class Caller(NamedTuple):
    name: str  # empty outside functions and types
    qualified_name: str  # also of a variable, and a test's title. Empty for a file's top level
    path: str
    line: int
    depth: int
    source: str  # "graph", or "name" if some link on the way was read from the source
    calls: str  # the name that it reaches the symbol by
    in_test_code: bool = False
    status: Status | None = None  # of a direct one
    lost: bool = False  # it called the symbol at the base, and no longer does


class BrokenUse(NamedTuple):
    name: str
    path: str
    line: int
    was_in: str
    kind: str
    reason: str


class PossibleCaller(NamedTuple):
    """It has the name, and nothing tells where that leads."""

    name: str
    path: str
    line: int


class Origin(NamedTuple):
    """What a moved or renamed definition was at the base."""

    qualified_name: str
    path: str
    line: int


@dataclass
class Symbol:
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int  # at the base, if it was removed
    change: str  # added, removed, moved, renamed, signature or body
    was: Origin | None = None
    also_changed: str = ""  # signature or body, of one that was moved or renamed
    added_parameters: list[str] = field(default_factory=list)
    removed_parameters: list[str] = field(default_factory=list)
    in_test_code: bool = False
    callers: list[Caller] = field(default_factory=list)
    tests: list[Caller] = field(default_factory=list)
    tested: Tested = Tested.NOT_SOUGHT
    doubted_because_of: list[str] = field(default_factory=list)  # paths, if possibly or unknown
    notes: list[dict[str, Any]] = field(default_factory=list)
    possible_callers: list[PossibleCaller] = field(default_factory=list)

    @property
    def users(self) -> list[Caller]:
        """Its present callers outside the tests, without itself."""
        own = (self.path, self.qualified_name)
        others = [each for each in self.callers if (each.path, each.qualified_name) != own]
        return [each for each in others if not (each.lost or each.in_test_code)]

    @property
    def direct(self) -> list[Caller]:
        return [caller for caller in self.users if caller.depth == 1]

    @property
    def indirect(self) -> list[Caller]:
        return [caller for caller in self.users if caller.depth > 1]

    @property
    def can_run(self) -> bool:
        return self.kind not in ("interface", "type")

    @property
    def lacks_test(self) -> bool:
        return (
            self.can_run and self.change != "removed" and not self.in_test_code and not self.tests
        )

    @property
    def needs_test(self) -> bool:
        return self.lacks_test and len(self.users) >= MANY_CALLERS


@dataclass
class Report:
    base: str
    base_ref: str
    engine: str
    files: int  # source files that differ
    symbols: list[Symbol]
    broken: list[BrokenUse]
    left_out: list[str]
    possibly_broken: list[BrokenUse] = field(default_factory=list)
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
        return self.with_tested(Tested.NO)

    def with_tested(self, *answers: Tested) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.tested in answers]

    def as_json(self) -> dict[str, Any]:
        symbols = []
        for symbol in self.symbols:
            counts = {
                "direct_callers": len(symbol.direct),
                "indirect_callers": len(symbol.indirect),
            }
            symbols.append({**vars(symbol), **counts, "untested": symbol.tested is Tested.NO})
        return {"schemaVersion": SCHEMA_VERSION, **_plain({**vars(self), "symbols": symbols})}


def _plain(value: Any) -> Any:
    """Of dictionaries and lists, with keys in camelCase."""
    if isinstance(value, tuple):
        value = value._asdict()  # type: ignore[attr-defined]
    if isinstance(value, dict):
        return {_camel(key): _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _camel(key: str) -> str:
    first, *rest = key.split("_")
    return first + "".join(word.capitalize() for word in rest)
