"""Looks for the lines that a note's digest was taken from.

A note stores no line numbers, and its digest may be of other lines than today's outline gives:
the first release found symbols without a parser, and a syntax error can mislead one.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product

from gitnexus_kit.notes.indentation import Indentation, Run
from gitnexus_kit.notes.note import digest_of

# The runs that one definition may have had, the likeliest first. None leaves it out.
Choices = list[Run | None]

_MOST_STARTS = 6
_MOST_ENDS = 40
_MOST_TRIES = 4000
_MOST_VARIED = 3
_MOST_CHARACTERS = 16 * 1024 * 1024


def text_of(lines: list[str], runs: list[Run]) -> str:
    return "\n".join(line for start, end in runs for line in lines[start:end])


def find(
    indentation: Indentation, symbol: str, stored: str, known: list[tuple[int, Run]]
) -> list[Run]:
    """The runs with this digest, or none. `known` has the heads and runs of sure definitions.

    None of those is left out, so a function that gained a line or an overload is not found.
    """
    characters_left = _MOST_CHARACTERS
    groups = list(_groups(indentation, symbol, known))
    for chosen in islice(_tries(groups), _MOST_TRIES):
        runs = _without_nested(chosen)
        code = text_of(indentation.lines, runs)
        if digest_of(code.encode()) == stored:
            return runs
        characters_left -= len(code)
        if characters_left < 0:
            break
    return []


def _groups(
    indentation: Indentation, symbol: str, known: list[tuple[int, Run]]
) -> Iterator[list[Choices]]:
    """Each is one reading of which lines define the symbol, in the order of the source."""
    heads = indentation.heads(symbol)
    choices = {head: _choices(indentation, head, None) for head in heads}
    for head, run in known:
        choices[head] = _choices(indentation, head, run)
    if known:
        readings = [tuple(head for head, _ in known)]
    else:
        readings = [indentation.heads_like(heads, head) for head in heads]
    for needed in dict.fromkeys(readings):
        group: list[Choices] = []
        for head in sorted(choices):
            if head in needed:
                group.append(choices[head])
            else:
                group.append([None, *choices[head]])
        yield group


def _choices(indentation: Indentation, head: int, sure: Run | None) -> Choices:
    starts = indentation.starts(head)
    ends = list(islice(indentation.ends(head), _MOST_ENDS))
    if sure:
        sure_start, sure_end = sure
        starts = [sure_start, *(start for start in starts if start < sure_start)]
        ends = [sure_end, *(end for end in ends if end != sure_end)]
    ranks: dict[Run, int] = {}
    for start_rank, start in enumerate(starts[:_MOST_STARTS]):
        for end_rank, end in enumerate(ends):
            ranks[start, end] = start_rank + end_rank
    return [*sorted(ranks, key=lambda run: ranks[run])]


def _tries(groups: list[list[Choices]]) -> Iterator[Choices]:
    """One run for each definition, with the fewest departures from the likeliest first."""
    for count in range(_MOST_VARIED + 1):
        for group in groups:
            yield from _varied(group, count)


def _varied(group: list[Choices], count: int) -> Iterator[Choices]:
    """With other runs than the likeliest for `count` of the definitions."""
    likeliest = [choices[0] for choices in group]
    reach = None if count < 2 else 6 - count  # the more that vary, the fewer runs for each
    for places in combinations(range(len(group)), count):
        for others in product(*(group[place][1:reach] for place in places)):
            chosen = likeliest.copy()
            for place, other in zip(places, others, strict=True):
                chosen[place] = other
            yield chosen


def _without_nested(chosen: Choices) -> list[Run]:
    """Without the runs that lie within the one before."""
    runs: list[Run] = []
    for run in chosen:
        if run is None or (runs and _lies_within(run, runs[-1])):
            continue
        runs.append(run)
    return runs


def _lies_within(inner: Run, outer: Run) -> bool:
    inner_start, inner_end = inner
    outer_start, outer_end = outer
    return outer_start <= inner_start and inner_end <= outer_end
