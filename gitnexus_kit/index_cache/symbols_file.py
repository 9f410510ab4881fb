"""An entry's symbol table. It is JSON, which is safe to read from a stranger."""

from __future__ import annotations

import json
import os
from typing import Any

from gitnexus_kit import text
from gitnexus_kit.index_cache.entry import BadEntry
from gitnexus_kit.state import files, migration
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

NAME = "symbols.json"

_MOST_BYTES = 512 * 1024 * 1024
_MOST_LINES = 2**31
_DEFINITION_TYPES = [str, str, str, int, int, str]
_LINK_TYPES = [str, str, str, str, str, int, int]


def write(folder: str, symbols: Symbols) -> None:
    files.write(os.path.join(folder, NAME), json.dumps(symbols).encode())


def read(folder: str) -> Symbols | None:
    """None if the entry has no table. Raises BadEntry."""
    content = text.read_bytes(os.path.join(folder, NAME), _MOST_BYTES)
    try:
        stored = json.loads(content) if content else migration.symbols_of_entry(folder)
        if stored is None:
            return None
        definitions, links, fixed_edges = stored
        return Symbols(
            # The entries of the first release have no ids.
            [_checked(Defined(*row), _DEFINITION_TYPES) for row in definitions],
            [_checked(Linked(*row), _LINK_TYPES) for row in links],
            str(fixed_edges),
        )
    except (ValueError, TypeError, RecursionError):
        raise BadEntry("its symbol table is damaged") from None


def _checked(row: Any, types: list[type]) -> Any:
    if [type(cell) for cell in row] != types:
        raise TypeError("a cell has another type than its column")
    if any(abs(line) > _MOST_LINES for line in row if isinstance(line, int)):
        raise ValueError("no file has such a line")
    return row
