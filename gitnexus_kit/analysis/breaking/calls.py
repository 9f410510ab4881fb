"""Calls that fitted what they call before the change, and no longer do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import argument_types
from gitnexus_kit.analysis.breaking.callees import Callee, callee_of
from gitnexus_kit.analysis.breaking.fit import NOW_NEEDS, misfit
from gitnexus_kit.analysis.breaking.kept_values import KeptValues
from gitnexus_kit.analysis.breaking.receivers import receiver_of
from gitnexus_kit.analysis.breaking.targets import Verdict, verdict_on
from gitnexus_kit.analysis.candidates import may_reach
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.checker import Checker, Position
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Place, Symbol
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.resolver import Possible, Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Call, Definition, Kind, Spot, Use
from gitnexus_kit.text import quote


class _Open(NamedTuple):
    """A call that would not fit a changed definition, if that is what it calls."""

    position: Position
    symbols: tuple[Symbol, ...]
    if_so: Break


class Calls:
    def __init__(self, changes: ChangeSet, spread: Reached) -> None:
        self._changes, self._spread = changes, spread
        self._open: list[_Open] = []
        self._calls: dict[tuple[str, str], dict[Spot, Call]] = {}  # by path and name
        self._kept_values = KeptValues(changes)
        self._changed: dict[str, dict[Symbol, Definition]] = defaultdict(dict)  # by name
        for path, file in changes.files.items():
            for definition in file.after.outline.definitions:
                if definition.name in spread.contract_names:
                    self._changed[definition.name][Symbol.of(path, definition)] = definition

    def find(self, checker: Checker) -> list[Break]:
        breaks: list[Break] = []
        for file in self._spread.all_files():
            breaks += self._in_file(file)
        positions = list(dict.fromkeys(each.position for each in self._open))
        settled = checker.definitions(positions) if positions else {}
        for position, symbols, if_so in self._open:
            verdict = verdict_on(self._changes.after.project, settled.get(position), symbols)
            if verdict is not Verdict.ELSEWHERE:
                breaks.append(if_so._replace(is_sure=if_so.is_sure and verdict is Verdict.THERE))
        return breaks

    def _in_file(self, file: FileChange) -> Iterator[Break]:
        outline = file.after.outline
        for use in self._spread.uses_in_question(file):
            if use.is_call:
                yield from self._of_use(file, use)
        for call in outline.calls if outline.language != "python" else ():
            if call.name in ("super", "this"):
                yield from self._of_chained(file, call)

    def _calls_of(self, file: FileChange, use: Use) -> list[Call]:
        if (file.path, use.name) not in self._calls:
            named = file.after.calls_named(use.name)
            self._calls[file.path, use.name] = {call.spot: call for call in named}
        calls = self._calls[file.path, use.name]
        return [calls[spot] for spot in file.after.spots_of(use) if spot in calls]

    def _of_use(self, file: FileChange, use: Use) -> Iterator[Break]:
        changes = self._changes
        outcome = changes.after.resolve(file.after, use)
        if isinstance(outcome, Possible) and outcome.missing is None:
            self._leave_open(file, use)
        if not isinstance(outcome, Resolved):
            return
        calls = self._calls_of(file, use)
        now = _callee(changes.after, file.after, use, outcome)
        if now is None or not calls:
            return
        if not any(self._misfit(changes.after, file, use, now, call) for call in calls):
            yield from self._of_retyped_parameters(file, use, calls, now)
            return
        earlier = changes.earlier_outcome(file, use)
        if isinstance(earlier, Resolved):
            then = _callee(changes.before, file.after, use, earlier)
        else:  # the resolver could not follow it before
            then = _callee(changes.before, file.after, use, outcome)
        for call in calls:
            if then and (broken := self._judge(file, use, call, then, now)):
                yield broken._replace(symbols=(*broken.symbols, outcome.symbols[0]))

    def _of_retyped_parameters(
        self, file: FileChange, use: Use, calls: list[Call], now: Callee
    ) -> Iterator[Break]:
        if not (now.symbol.path in self._changes.files and file.path.endswith(".go")):
            return
        earlier = self._changes.earlier_outcome(file, use)
        if not isinstance(earlier, Resolved) or earlier.symbols[-1] != now.symbol:
            return
        then = _callee(self._changes.before, file.after, use, earlier)
        for call in calls:
            if then and (why := self._kept_values.misfit(file, use.holder, call, then, now)):
                yield _break(file, use, call, then, now, why)

    def _of_chained(self, file: FileChange, call: Call) -> Iterator[Break]:
        """A constructor's call of another: `super(...)` or `this(...)`."""
        line = call.spot.line
        around = [d for d in file.after.outline.definitions if d.first_line <= line <= d.last_line]
        types = [definition for definition in around if definition.kind.is_type]
        names = [name for own in types[-1:] for name in (own.name, *chain(*own.bases[:1]))]
        if not any(self._spread.is_in_question(file.path, Use(n, (), "", 0, True)) for n in names):
            return
        callees = []
        for resolver in (self._changes.before, self._changes.after):
            made: object = Symbol.of(file.path, types[-1])
            if call.name == "super" and isinstance(made, Symbol):
                bases = resolver.evaluator_for(file.path).members.bases(made)
                made = bases[0] if bases else None
            callees.append(callee_of(resolver, made) if isinstance(made, Symbol) else None)
        then, now = callees
        use = Use(call.name, (), around[-1].qualified, line, is_call=True)
        if then and now and (broken := self._judge(file, use, call, then, now)):
            yield broken

    def _leave_open(self, file: FileChange, use: Use) -> None:
        for symbol, definition in self._changed.get(use.name, {}).items():
            if not may_reach(file.path, use, self._changes.files[symbol.path].after, definition):
                continue
            then = callee_of(self._changes.before, symbol)
            now = callee_of(self._changes.after, symbol)
            for call in self._calls_of(file, use):
                if then and now and (broken := self._judge(file, use, call, then, now)):
                    position = Position(file.path, call.spot)
                    self._open.append(_Open(position, (symbol, now.symbol), broken))

    def _judge(
        self, file: FileChange, use: Use, call: Call, then: Callee, now: Callee
    ) -> Break | None:
        why = self._misfit(self._changes.after, file, use, now, call)
        if not why:
            return None
        is_new_misfit = not self._misfit(self._changes.before, file, use, then, call)
        if not (is_new_misfit or _is_updated_wrongly(file, use, call, then, now)):
            return None
        if why.startswith(NOW_NEEDS) and (added := _newly_required(then, now, call)):
            why = f"{NOW_NEEDS} {code(added)}"  # it need not be the last one
        return _break(file, use, call, then, now, why)

    def _misfit(
        self, resolver: Resolver, file: FileChange, use: Use, callee: Callee, call: Call
    ) -> str:
        place, reasons = Place(file.after, use.holder), []
        for signature in callee.signatures:
            why = misfit(signature, call)
            why = why or argument_types.misfit(resolver, signature, place, call)
            if not why:
                return ""
            reasons.append(why)
        is_overloaded = len(set(reasons)) > 1 and not call.keywords
        return "no longer takes these arguments" if is_overloaded else reasons[0]


def _break(file: FileChange, use: Use, call: Call, then: Callee, now: Callee, why: str) -> Break:
    # A component's script may be JavaScript, which takes any number of arguments.
    is_sure = now.is_sure and file.after.outline.language != "component"
    callee = now.symbol
    name = callee.qualified if callee.kind is Kind.METHOD else callee.name
    return Break(
        path=file.path,
        line=call.spot.line,
        name=use.name,
        was_in=then.symbol.path,
        symbols=(then.symbol,),
        holder=use.holder,
        is_sure=is_sure,
        breakage=Breakage.CALL,
        reason=f"{code(name)} in {quote(callee.path)} {why}",
    )


def _callee(resolver: Resolver, file: SourceFile, use: Use, outcome: Resolved) -> Callee | None:
    symbol = outcome.symbols[-1]
    if symbol.kind is not Kind.METHOD:
        return callee_of(resolver, symbol)
    if file.outline.language == "java" and _is_private_to_a_base(resolver, file, use, symbol):
        return None
    receiver = receiver_of(resolver, file, use)
    if len(outcome.symbols) > 1 or receiver.is_on_type is None:
        return None  # nothing tells whether the method is bound
    return callee_of(resolver, symbol, receiver.type, receiver.is_on_type)


def _is_private_to_a_base(resolver: Resolver, file: SourceFile, use: Use, method: Symbol) -> bool:
    """It is not inherited, so a bare name may mean an outer class's method or an imported one."""
    around = [each.qualified for each in file.enclosing(use.holder)]
    if use.receiver or (method.path == file.path and method.owner in around):
        return False
    overloads = resolver.evaluator_for(method.path).definitions_of(method)
    return all("private" in each.modifiers for each in overloads)


def _is_updated_wrongly(file: FileChange, use: Use, call: Call, then: Callee, now: Callee) -> bool:
    """Whether a call that fitted was edited along with the parameters, and now fits neither."""
    parameters_then, parameters_now = ([s.parameters for s in c.signatures] for c in (then, now))
    if parameters_then == parameters_now or _fits(now, call):
        return False
    spots: set[Spot] = set()
    for earlier in same_uses(file.before, use):
        if isinstance(earlier, Use):
            spots.update(file.before.spots_of(earlier))
    earlier_calls = [each for each in file.before.outline.calls if each.spot in spots]
    return bool(earlier_calls) and all(_fits(then, each) for each in earlier_calls)


def _fits(callee: Callee, call: Call) -> bool:
    """By the number and the names of its arguments, whatever their types."""
    return any(not misfit(signature, call) for signature in callee.signatures)


def _newly_required(then: Callee, now: Callee, call: Call) -> str:
    known = {each.name for signature in then.signatures for each in signature.parameters}
    required = [each.name for each in now.signatures[0].parameters if not each.is_optional]
    added = [name for name in required if name not in (*known, *call.keywords)]
    return added[0] if len(added) == 1 else ""
