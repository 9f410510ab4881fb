"""Demands of Java code that the project met before the change, and no longer meets."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.breaking.java import unmet
from gitnexus_kit.analysis.breaking.java.terms import Terms
from gitnexus_kit.analysis.breaking.java.types import Types
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.implied import is_implied
from gitnexus_kit.analysis.meanings import Place, Symbol
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.demand import Demand, Form, Need, Term
from gitnexus_kit.text import quote, words_in

_CALLS = (Need.CALL, Need.NEW, Need.CHAIN)


class Demands:
    def __init__(self, changes: ChangeSet, spread: Reached) -> None:
        self._changes = changes
        self._before, self._after = Types(changes.before), Types(changes.after)
        self._names = spread.contract_names | changes.removed.keys()

    def in_file(self, file: FileChange) -> Iterator[Break]:
        if not self._names:
            return
        earlier: dict[Demand, Demand] = {}
        for demand in filter(self._is_in_question, file.after.outline.demands):
            now = _terms(self._after, file.after, demand)
            if why := unmet.why(now, demand):
                earlier = earlier or {_anywhere(e): e for e in file.before.outline.demands}
                yield from self._if_new(file, demand, earlier.get(_anywhere(demand)), now, why)

    def _is_in_question(self, demand: Demand) -> bool:
        if demand.subject.form in (Form.THIS, Form.SUPER):
            return True
        words = {word for term in (demand.subject, *demand.given) for word in _words(term)}
        return demand.need is Need.ALL_LABELS or not self._names.isdisjoint(words)

    def _if_new(
        self, file: FileChange, demand: Demand, earlier: Demand | None, now: Terms, why: str
    ) -> Iterator[Break]:
        then = _terms(self._before, file.before if earlier else file.after, demand)
        if unmet.why(then, earlier or demand):
            return
        # New code counts only if it is written against something that the project had.
        cause = self._cause([*then.consulted, *now.consulted] if earlier else then.consulted)
        if cause is None or (
            self._is_gone(cause) and is_implied(self._changes.after.project, cause)
        ):
            return
        breakage, reason = self._explain(cause, demand, why)
        yield Break(
            path=file.path,
            line=demand.line,
            name=demand.subject.text if demand.need in (Need.CALL, Need.FIELD) else cause.name,
            was_in=cause.path,
            symbols=(cause,),
            holder=demand.holder,
            is_sure=True,
            breakage=breakage,
            reason=reason,
        )

    def _cause(self, consulted: list[Symbol]) -> Symbol | None:
        """Of those that have changed: one that is gone, or a member, before a type."""
        changed = [each for each in reversed(consulted) if self._has_changed(each)]
        changed.sort(key=lambda each: (not self._is_gone(each), each.kind.is_type))
        return changed[0] if changed else None

    def _has_changed(self, symbol: Symbol) -> bool:
        file = self._changes.files.get(symbol.path)
        return bool(file and _stated(file.before, symbol) != _stated(file.after, symbol))

    def _is_gone(self, symbol: Symbol) -> bool:
        return symbol in self._changes.removed.get(symbol.name, ())

    def _explain(self, cause: Symbol, demand: Demand, why: str) -> tuple[Breakage, str]:
        home = self._changes.files[cause.path]
        if self._is_gone(cause) and why.endswith(f"has no {code(cause.name)}"):
            return absence.what_became_of(self._changes, cause, cause.path)
        state = "has changed" if home.before.qualified(cause.qualified) else "is new"
        state = "is gone" if self._is_gone(cause) else state
        breakage = Breakage.CALL if demand.need in _CALLS else Breakage.TYPE
        is_constructor = cause.kind.is_callable and cause.owner.rpartition(".")[2] == cause.name
        named = f"a constructor of {code(cause.owner)}" if is_constructor else code(cause.qualified)
        return breakage, f"{named} in {quote(cause.path)} {state}, and now {why}"


def _terms(types: Types, file: SourceFile, demand: Demand) -> Terms:
    """A class's own members are not in scope where it names its bases and annotations."""
    is_in_header = demand.need in (Need.EXTEND, Need.IMPLEMENT, Need.KEYS)
    return Terms(
        types, Place(file, demand.holder.rpartition(".")[0] if is_in_header else demand.holder)
    )


def _anywhere(demand: Demand) -> Demand:
    """What stays the same when it moves within its definition."""
    return demand._replace(line=0, handled=None)


def _stated(file: SourceFile, symbol: Symbol) -> set[object]:
    overloads = file.qualified(symbol.qualified)
    return {(each.signature, each.written_types, each.has_body) for each in overloads}


def _words(term: Term | None) -> Iterator[str]:
    while term:
        yield from words_in(term.text)
        term = term.of
