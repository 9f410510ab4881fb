"""What the errors of each of the kit's checkers mean. No other module knows their codes."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitnexus_kit.symbols.languages import family_of, language_of


class Codes(NamedTuple):
    languages: tuple[str, ...]  # in which its type errors count
    name_in_message: re.Pattern[str]  # its matches hold the names from the source
    syntax: frozenset[str]  # the file cannot be parsed
    missing_module: frozenset[str]  # it cannot follow an import
    never_breaks: frozenset[str] = frozenset()
    # A value does not fit its type, and so the program cannot be built. Only these count on a line
    # that the change has edited, where a library that is not installed brings new errors too.
    misfits: frozenset[str] = frozenset()
    # These confirm a break that the resolver suspects, and are none by themselves.
    only_confirm: frozenset[str] = frozenset()
    # A name is missing that code may supply in ways which the checker does not see.
    may_be_supplied: frozenset[str] = frozenset()


def _codes(*codes: str | int) -> frozenset[str]:
    return frozenset(map(str, codes))


TY = Codes(
    languages=("python",),
    name_in_message=re.compile(r"`[^`]*`"),
    syntax=_codes("syntax", "invalid-syntax"),
    missing_module=_codes("import-not-found"),
    only_confirm=_codes("import-not-found", "missing-module-member"),
    may_be_supplied=_codes("missing-attribute", "missing-module-member", "unresolved-reference"),
)

# Those of its parser. Other numbers below 2000 are about settings, as 1378 is for `await`.
_TSC_SYNTAX = _codes(
    *range(1002, 1013), 1068, 1109, 1110, *range(1124, 1147), 1160, 1161, *range(1177, 1182),
    1185, 1351, 1359, 1381, 1382, 1389, 1390, *range(1434, 1444), 1472, 2657, 2809,
    17002, 17008, 17014, 17015, 17021,
    *range(8002, 8018),  # TypeScript's syntax in a JavaScript file
)  # fmt: skip
TSC = Codes(
    languages=("typescript", "tsx"),
    name_in_message=re.compile(r"'[^']*'"),
    syntax=_TSC_SYNTAX,
    missing_module=_codes(2307),
    never_breaks=_codes(6133, 6196),  # a name is unused
    misfits=_codes(2322, 2345, 2353, 2554, 2561, 2739, 2740, 2741, 2769),
    only_confirm=_codes(2305, 2306, 2307),  # a module or an export is missing
)

# checkers/gotypes/problem.go gives these.
GO_TYPES = Codes(
    languages=("go",),
    # Its messages quote nothing, but none of their English words looks like this.
    name_in_message=re.compile(r"\b[A-Z]\w*|\.\w+"),
    syntax=_codes("syntax"),
    missing_module=_codes("missing-package"),
    never_breaks=_codes("syntax", "missing-package"),
    misfits=_codes("type"),
    only_confirm=_codes("undeclared"),  # it can only guess the name of a package that it lacks
)

BY_FAMILY = {"python": TY, "javascript": TSC, "go": GO_TYPES}


def of(path: str) -> Codes:
    """For a file that a checker has given errors for."""
    return BY_FAMILY[family_of(path)]


def is_typed(path: str) -> bool:
    return family_of(path) in BY_FAMILY and language_of(path) in of(path).languages
