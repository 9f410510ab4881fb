"""In Go: a value that has kept its type, given for a parameter whose new type excludes the old.

The call compiled before, so the value's own type need not be known.
"""

from __future__ import annotations

from functools import cached_property

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.analysis.breaking import go_types
from gitnexus_kit.analysis.breaking.callees import Callee
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import names_in
from gitnexus_kit.symbols.outline import Call, Kind


class KeptValues:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes

    def misfit(self, file: FileChange, holder: str, call: Call, then: Callee, now: Callee) -> str:
        """Words that follow the callee's name; empty if all may fit."""
        if call.has_spread or not (now.symbol.kind.is_callable and _is_untouched(file, holder)):
            return ""
        changes, home = self._changes, self._changes.files[now.symbol.path]
        parameters = then.signatures[0].positions, now.signatures[0].positions
        for argument, old, new in zip(call.arguments, *parameters, strict=False):
            names = names_in(argument)  # none for `nil`, and for what an outline does not follow
            if not names or not self._retyped_names.isdisjoint(names):
                continue
            old_type = go_types.read(changes.before, home.before, old.type)
            new_type = go_types.read(changes.after, home.after, new.type)
            if old_type and new_type and go_types.excludes(old_type, new_type):
                return f"now takes {code(new.type)} for {code(new.name)}"
        return ""

    @cached_property
    def _retyped_names(self) -> set[str]:
        """Of the definitions and fields that may have another type than before."""
        names: set[str] = set()
        for file in self._changes.files.values():
            names.update(pair.definition.name for pair in file.pairs if _may_be_retyped(pair))
            names.update(name for name, *_ in _fields(file.before) ^ _fields(file.after))
        return names


def _may_be_retyped(pair: Pair) -> bool:
    if pair.change is Change.BODY:
        return pair.definition.kind is Kind.VARIABLE
    return pair.change not in (None, Change.LINES)


def _fields(file: SourceFile) -> set[tuple[str, ...]]:
    return {(each.name, each.owner, *each.written_types) for each in file.outline.fields}


def _is_untouched(file: FileChange, holder: str) -> bool:
    """With the functions around it, whose variables it can use."""
    old, new = file.before.enclosing(holder), file.after.enclosing(holder)
    if not new:
        return file.before is file.after
    return [each.tokens for each in old] == [each.tokens for each in new]
