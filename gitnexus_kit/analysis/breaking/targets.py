"""Whether a type checker's answer leads to a given definition."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto

from gitnexus_kit.analysis.checker import Settled, Target
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project


class Verdict(Enum):
    THERE = auto()
    ELSEWHERE = auto()
    OPEN = auto()  # there is no answer, or the object may be of several types


def verdict_on(project: Project, answer: Settled | None, symbols: Sequence[Symbol]) -> Verdict:
    if answer is None:
        return Verdict.OPEN
    hits = [any(_is_at(project, each, target) for each in symbols) for target in answer.targets]
    if all(hits):
        return Verdict.THERE
    is_partial = any(target.path and not target.line for target in answer.targets)
    return Verdict.OPEN if any(hits) or is_partial else Verdict.ELSEWHERE


def _is_at(project: Project, symbol: Symbol, target: Target) -> bool:
    file = project.source(symbol.path) if symbol.path == target.path else None
    overloads = file.qualified(symbol.qualified) if file else []
    return any(each.first_line <= target.line <= each.name_line for each in overloads)
