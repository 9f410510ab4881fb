"""A project's functions, and what a second checker and a real run say of each place naming one."""

from enum import Enum
from typing import NamedTuple


class Kind(str, Enum):
    """Where the checker says that a site leads, seen from one function, nearest first."""

    CALL = "call"  # also a decorator, a JSX tag, a tagged template or the read of a property
    VALUE = "value"  # it is the function, but it is not called here
    IMPORT = "import"  # also an export, or a mention in a type
    BASE = "base"  # a call of a method that the function overrides or implements
    RELATED = "related"  # any other use of such a method, or of an override of the function
    UNKNOWN = "unknown"
    OTHER = "other"  # something unrelated of the same name


class Site(NamedTuple):
    path: str
    first_line: int  # of the expression, which may begin above the name
    line: int
    kind: Kind
    ran: bool = False  # the function was entered from here while the tests ran


class Function(NamedTuple):
    """Overloads, and a property's getter and setter, are one function."""

    path: str
    name: str
    qualified_name: str
    spans: list[tuple[int, int]]
    sites: list[Site]

    @classmethod
    def from_json(cls, fields):
        *head, sites = fields
        return cls(*head, [Site(*place, Kind(kind), ran) for *place, kind, ran in sites])

    def __str__(self):
        return f"{self.qualified_name} ({self.path}:{self.spans[0][0]})"

    def holds(self, line):
        return any(first <= line <= last for first, last in self.spans)

    def files(self, kind):
        return {site.path for site in self._outer_sites() if site.kind is kind}

    def files_that_ran_it(self):
        return {site.path for site in self._outer_sites() if site.ran}

    def calling_files(self):
        return self.files(Kind.CALL) | self.files_that_ran_it()

    def _outer_sites(self):
        """Nobody needs to be told that a function calls itself."""
        return [site for site in self.sites if site.path != self.path or not self.holds(site.line)]
