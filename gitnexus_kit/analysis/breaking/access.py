"""Whether a place may use a definition that it reaches, by that definition's modifiers."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.breaking.receivers import receiver_of
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind, Use
from gitnexus_kit.text import quote

_CHECKED = ("java", "typescript", "tsx")


def newly_refused(
    changes: ChangeSet, file: FileChange, use: Use, symbol: Symbol
) -> Iterator[Break]:
    home = changes.files.get(symbol.path)
    if not (home and home.before.qualified(symbol.qualified) and same_uses(file.before, use)):
        return
    why = refusal(changes.after, file.after, use, symbol)
    if not why or refusal(changes.before, file.after, use, symbol):
        return
    for spot in absence.spots_of(file, use):
        yield Break(
            path=file.path,
            line=spot.line,
            name=use.name,
            was_in=symbol.path,
            symbols=(symbol,),
            holder=use.holder,
            is_sure=True,
            breakage=Breakage.HIDDEN,
            reason=f"{code(symbol.qualified)} in {quote(symbol.path)} {why}",
        )


def refusal(resolver: Resolver, file: SourceFile, use: Use, symbol: Symbol) -> str:
    """Words that follow the definition's name; empty if the place may use any of its overloads."""
    home = resolver.project.source(symbol.path)
    if home is None or not {file.outline.language, home.outline.language}.issubset(_CHECKED):
        return ""
    overloads = resolver.evaluator_for(symbol.path).definitions_of(symbol)
    reasons = [_refusal(resolver, file, use, home, each) for each in overloads]
    if reasons and all(reasons):
        return reasons[0]
    made = home.member(symbol.qualified, symbol.name) or home.member(
        symbol.qualified, "constructor"
    )
    is_private = made and all("private" in each.modifiers for each in made)
    is_made = use.is_call and symbol.kind is Kind.CLASS and file.path != home.path
    return "now has only private constructors" if is_made and is_private else ""


def _refusal(
    resolver: Resolver, file: SourceFile, use: Use, home: SourceFile, definition: Definition
) -> str:
    modifiers, is_java = definition.modifiers, home.outline.language == "java"
    owners = home.enclosing(definition.holder)[:1]
    if owners and owners[0].kind is not Kind.CLASS:  # where members are public without a word
        return ""
    if "private" in modifiers and file.path != home.path:
        return "is now private"
    is_neighbour = home.outline.package == file.outline.package if is_java else home is file
    if "protected" in modifiers and not is_neighbour and not _inherits(resolver, file, use, home):
        return "is now protected"
    if is_java and not is_neighbour and {"public", "protected"}.isdisjoint(modifiers):
        return "is no longer public"
    if not (owners and use.receiver) or definition.kind.is_type:
        return ""
    receiver = receiver_of(resolver, file, use)
    # Java's `Store::load` names a method of objects on their type, and has no arguments.
    is_reference = use.is_call and use.argument_count is None
    is_of_functions = not is_java and use.name in ("name", "length")  # each class has these
    if receiver.is_on_type and "static" not in modifiers and not (is_reference or is_of_functions):
        return "is no longer static"
    return ""


def _inherits(resolver: Resolver, file: SourceFile, use: Use, home: SourceFile) -> bool:
    """Or may, as an anonymous class does."""
    around = file.enclosing(use.holder)
    if sum(each.kind.is_callable for each in around) > 1 or file.path == home.path:
        return True
    types = [Symbol.of(file.path, each) for each in around if each.kind.is_type]
    lineage = Lineage(resolver, list(types))
    return any(each.path == home.path for each in lineage.types) or lineage.may_hide("")
