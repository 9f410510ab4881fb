"""Looks for the lines that a note's digest was taken from.

A note stores no line numbers, and its digest may be of other lines than today's outline gives:
the first release found symbols without a parser, and a syntax error can mislead one.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, combinations, islice, product

from gitnexus_kit.notes.indentation import Indentation, Run
from gitnexus_kit.notes.note import digest_of

# The runs that one definition may have had, the likeliest first. None leaves it out.
Choices = list[Run | None]

_MOST_STARTS = 6
_MOST_ENDS = 40
_MOST_TRIES = 4000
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
    tries = chain.from_iterable(_varied(group, count) for count in range(4) for group in groups)
    for chosen in islice(tries, _MOST_TRIES):
        runs = _apart(chosen)
        code = text_of(indentation.lines, runs)
        if digest_of(code.encode()) == stored:
            return runs
        if (characters_left := characters_left - len(code)) < 0:
            break
    return []


def _groups(
    indentation: Indentation, symbol: str, known: list[tuple[int, Run]]
) -> Iterator[list[Choices]]:
    """Each is one reading of which lines define the symbol, in the order of the source."""
    heads = indentation.heads(symbol)
    choices = {at: _choices(indentation, at, None) for at in heads}
    choices |= {at: _choices(indentation, at, run) for at, run in known}
    if known:
        readings = [tuple(at for at, _ in known)]
    else:
        readings = [
            tuple(at for at in heads if indentation.are_alike(heads, one, at)) for one in heads
        ]
    for needed in dict.fromkeys(readings):
        yield [choices[at] if at in needed else [None, *choices[at]] for at in sorted(choices)]


def _choices(indentation: Indentation, head: int, sure: Run | None) -> Choices:
    starts, ends = indentation.starts(head), list(islice(indentation.ends(head), _MOST_ENDS))
    if sure:
        starts = [sure[0], *(start for start in starts if start < sure[0])]
        ends = [sure[1], *(end for end in ends if end != sure[1])]
    ranked = product(enumerate(starts[:_MOST_STARTS]), enumerate(ends))
    return [(s[1], e[1]) for s, e in sorted(ranked, key=lambda pair: pair[0][0] + pair[1][0])]


def _varied(group: list[Choices], count: int) -> Iterator[Choices]:
    """With other runs than the likeliest for `count` of the definitions."""
    likeliest, reach = [choices[0] for choices in group], None if count < 2 else 6 - count
    for places in combinations(range(len(group)), count):
        for others in product(*(group[place][1:reach] for place in places)):
            chosen = likeliest.copy()
            for place, other in zip(places, others, strict=True):
                chosen[place] = other
            yield chosen


def _apart(chosen: Choices) -> list[Run]:
    """Without the runs that lie within the one before."""
    runs: list[Run] = []
    for run in chosen:
        if run and not (runs and runs[-1][0] <= run[0] and run[1] <= runs[-1][1]):
            runs.append(run)
    return runs
