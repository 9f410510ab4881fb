"""The one resolver: where a use leads in one version of the project, or that this is not known.

It never guesses. A use is resolved only if the language's rules and the types that the code states
lead to a definition. Whatever else may be one of the project's definitions is possible.
"""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis import rules as all_rules
from gitnexus_kit.analysis.evaluator import FamilyEvaluator
from gitnexus_kit.analysis.meanings import (
    Missing,
    Module,
    Place,
    Role,
    Symbol,
    Unknown,
)
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.rules.base import Route
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Import, Kind, Use

_MOST_ALIASES = 10


class Resolved(NamedTuple):
    symbols: tuple[Symbol, ...]  # the one that is named, then any that it is an alias of


class Possible(NamedTuple):
    names: frozenset[str]  # it may reach any definition with one of these
    missing: Missing | None = None  # set if the place that it leads to certainly lacks the name


class Broken(NamedTuple):
    """It reached a definition before a change, and reaches none after it. See `ChangeSet`."""

    name: str
    was_in: str
    lost_symbols: tuple[Symbol, ...]


class External(NamedTuple):
    """It reaches a library, the language itself, or a module: none of the project's definitions."""

    module: Module | None = None


Outcome = Resolved | Possible | Broken | External


class Resolver:
    def __init__(self, project: Project, earlier: Resolver | None = None) -> None:
        """`earlier` is that of the project before a change."""
        self.project, self._earlier = project, earlier
        self._evaluators: dict[str, FamilyEvaluator] = {}

    def resolve(self, file: SourceFile, use: Use | Import) -> Resolved | Possible | External:
        evaluator = self.evaluator_for(file.path)
        if isinstance(use, Import):
            meaning = evaluator.names.imported(file, use, Role.VALUE)
            spelled = {use.name} - {""}
        else:
            role = Role.CALLED if use.is_call else Role.VALUE
            place, steps = Place(file, use.holder), (*use.receiver, use.name)
            meaning = evaluator.evaluate(place, steps, role)
            if isinstance(meaning, Module) and use.is_call:  # as `require` gives a function
                meaning = evaluator.member(meaning, "default", role)
            spelled = {use.name}
        if isinstance(meaning, Symbol):
            return Resolved(_with_aliased(evaluator, meaning))
        if isinstance(meaning, Missing):
            return Possible(meaning.names | spelled, missing=meaning)
        if isinstance(meaning, Unknown):
            return Possible(meaning.names | spelled)
        return External(meaning if isinstance(meaning, Module) else None)

    def imported_files(self, file: SourceFile, entry: Import) -> list[str]:
        """The project's files that a graph links this import to."""
        evaluator = self.evaluator_for(file.path)
        if not entry.module or not entry.binds:
            return []
        located = evaluator.names.locate(Place(file, entry.holder), entry.module)
        if not isinstance(located, Route):
            return []
        if not located.members:
            submodule = (
                evaluator.rules.submodule(located.module, entry.name) if entry.name else None
            )
            if files := evaluator.rules.imported_files(submodule or located.module):
                return files
        outcome = self.resolve(file, entry)
        if isinstance(outcome, External) and outcome.module:
            return evaluator.rules.imported_files(outcome.module)
        return [outcome.symbols[0].path] if isinstance(outcome, Resolved) else []

    def evaluator_for(self, path: str) -> FamilyEvaluator:
        return self.evaluator_of(family_of(path))

    def evaluator_of(self, family: str) -> FamilyEvaluator:
        if family not in self._evaluators:
            earlier = self._earlier.evaluator_of(family).rules if self._earlier else None
            rules = all_rules.for_family(family, self.project)
            self._evaluators[family] = FamilyEvaluator(rules, earlier)
        return self._evaluators[family]


def _with_aliased(evaluator: FamilyEvaluator, symbol: Symbol) -> tuple[Symbol, ...]:
    """After `const scale = weigh`, a use of `scale` is one of `weigh` too."""
    symbols = [symbol]
    while symbols[-1].kind is Kind.VARIABLE and len(symbols) < _MOST_ALIASES:
        held = evaluator.held_by(symbols[-1])
        if not isinstance(held, Symbol) or held in symbols:
            break
        symbols.append(held)
    return tuple(symbols) if symbols[-1].kind is not Kind.VARIABLE else (symbol,)
