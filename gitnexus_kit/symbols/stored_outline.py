"""An outline as lines of JSON. Its long lists are decoded only when they are first read.

Most files are opened for a definition or an import, and their uses are three quarters of the text.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from sys import intern
from typing import Any, TypeVar

from gitnexus_kit.symbols.demand import Demand, Form, Need, Term
from gitnexus_kit.symbols.outline import (
    Call,
    Conversion,
    Definition,
    Import,
    Kind,
    NoOutline,
    Outline,
    Parameter,
    Passing,
    Spot,
    SyntaxErrorRegion,
    Use,
)

Row = TypeVar("Row")

_DECODER = json.JSONDecoder()
_ENCODER = json.JSONEncoder(separators=(",", ":"))
_BETWEEN_ROWS = "\t"  # JSON holds none of its own


class _Rows(Sequence[Row]):
    def __init__(self, text: str, row_from: Callable[[Any], Row]) -> None:
        self._text, self._row_from = text, row_from

    @cached_property
    def _rows(self) -> tuple[Row, ...]:
        return tuple(map(self._row_from, json.loads(f"[{self._text.replace(_BETWEEN_ROWS, ',')}]")))

    @property
    def is_decoded(self) -> bool:
        return "_rows" in vars(self)

    def holding(self, word: str) -> dict[int, Row]:
        rows, text, sought = {}, self._text, json.dumps(word)
        position = end = 0
        while (at := text.find(sought, end)) >= 0:
            position += text.count(_BETWEEN_ROWS, end, at)
            row, end = _DECODER.raw_decode(text, text.rfind(_BETWEEN_ROWS, 0, at) + 1)
            rows[position] = self._row_from(row)
        return rows

    def one(self, position: int) -> Row:
        return self._row_from(json.loads(self._text.split(_BETWEEN_ROWS, position + 1)[position]))

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, position: Any) -> Any:
        return self._rows[position]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._rows == tuple(other)


def rows_holding(rows: Sequence[Row], word: str) -> dict[int, Row] | None:
    """By position: those in which the word stands anywhere. The others are not decoded.

    None where that saves nothing.
    """
    return rows.holding(word) if isinstance(rows, _Rows) and not rows.is_decoded else None


def row_at(rows: Sequence[Row], position: int) -> Row:
    """Without decoding the others."""
    return rows.one(position) if isinstance(rows, _Rows) and not rows.is_decoded else rows[position]


def to_json(result: Outline | NoOutline) -> str:
    if isinstance(result, NoOutline):
        return result.name
    head = result._replace(uses=(), spots=(), calls=(), writes=(), type_spots=(), demands=())
    long_lists = (result.uses, result.spots, result.calls, result.writes, result.type_spots)
    lines = [_ENCODER.encode(head)]
    for rows in (*long_lists, result.demands):
        lines.append(_BETWEEN_ROWS.join(map(_ENCODER.encode, rows)))
    return "\n".join(lines)


def from_json(text: str) -> Outline | NoOutline:
    if text in NoOutline.__members__:
        return NoOutline[text]
    head, uses, spots, calls, writes, type_spots, demands = text.split("\n")
    # JSON gives back a list for each tuple.
    flat = Outline(*json.loads(head))
    return flat._replace(
        definitions=tuple(map(_definition_from, flat.definitions)),
        fields=tuple(map(_definition_from, flat.fields)),
        imports=tuple(map(Import._make, flat.imports)),
        uses=_Rows(uses, _use_from),
        spots=_Rows(spots, _spots_from),
        listed_names=tuple(flat.listed_names),
        errors=tuple(map(SyntaxErrorRegion._make, flat.errors)),
        calls=_Rows(calls, _call_from),
        may_fail=tuple(map(tuple, flat.may_fail)),
        probes=tuple(map(_use_from, flat.probes)),
        writes=_Rows(writes, _use_from),
        type_spots=_Rows(type_spots, Spot._make),
        conversions=tuple(map(_conversion_from, flat.conversions)),
        type_parameters=tuple(flat.type_parameters),
        demands=_Rows(demands, _demand_from),
    )


def _definition_from(row: Any) -> Definition:
    flat = Definition._make(row)
    parameters = flat.parameters
    return flat._replace(
        kind=Kind(flat.kind),
        bases=tuple(map(tuple, flat.bases)),
        value=tuple(flat.value),
        block=tuple(flat.block),
        parameters=None if parameters is None else tuple(map(_parameter_from, parameters)),
        written_types=tuple(flat.written_types),
        modifiers=tuple(flat.modifiers),
    )


def _parameter_from(row: Any) -> Parameter:
    name, passing, *rest = row
    return Parameter(name, Passing(passing), *rest)


def _use_from(row: Any) -> Use:
    """A project repeats few names very often, so one copy of each saves half of the memory."""
    name, receiver, holder, *rest = row
    return Use(intern(name), tuple(map(intern, receiver)), intern(holder), *rest)


def _spots_from(row: Any) -> tuple[Spot, ...]:
    return tuple(map(Spot._make, row))


def _call_from(row: Any) -> Call:
    name, spot, arguments, keywords, *rest, body_lines = row
    call = Call(name, Spot(*spot), tuple(map(tuple, arguments)), tuple(keywords), *rest)
    return call._replace(body_lines=tuple(body_lines)) if body_lines else call


def _demand_from(row: Any) -> Demand:
    need, line, holder, subject, given, handled = row
    handled = None if handled is None else tuple(handled)
    terms = tuple(map(_term_from, given))
    return Demand(Need(need), line, intern(holder), _term_from(subject), terms, handled)


def _term_from(row: Any) -> Term:
    form, text, of, number = row
    return Term(Form(form), intern(text), of and _term_from(of), number)


def _conversion_from(row: Any) -> Conversion:
    line, holder, given, wanted = row
    return Conversion(line, holder, tuple(given), tuple(wanted))
