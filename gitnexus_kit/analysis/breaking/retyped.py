"""The definitions whose declared types have changed, in Python, TypeScript and Go."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.breaking import parameter_lists
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project, name_of
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Definition, Kind
from gitnexus_kit.text import words_in

_SHAPES = (Kind.TYPE, Kind.INTERFACE, Kind.ENUM)
_PYTHON_ALIAS = re.compile(r"_?[A-Z]\w*[a-z]\w*")  # as in `Headers = dict[str, str]`


class Retyped(NamedTuple):
    file: FileChange  # after a move, its two sides are different files
    pair: Pair

    @property
    def symbol(self) -> Symbol:
        return Symbol.of(self.file.before.path, self.pair.before or self.pair.definition)

    @property
    def owner_name(self) -> str:
        return self.pair.definition.owner.rpartition(".")[2]

    @property
    def name(self) -> str:
        """As other code spells it."""
        is_new_member = not self.pair.before and self.owner_name
        return self.owner_name if is_new_member else _spelling_of(self.pair.definition)

    def is_named_by(self, symbol: Symbol) -> bool:
        home = self.file.after if self.pair.after else self.file.before
        return (symbol.path, symbol.name) == (home.path, self.name)

    @property
    def is_shape(self) -> bool:
        """Whether it makes up a type that a value can have without saying so."""
        definition = self.pair.definition
        is_python = self.file.after.outline.language == "python"
        has_typeof = definition.kind is Kind.VARIABLE and not (definition.owner or is_python)
        return not self.pair.before or has_typeof or _is_shape(self.file, definition)


def find(changes: ChangeSet, paths: list[str]) -> list[Retyped]:
    """Those in these changed files, with those that have moved into them."""
    causes = []
    for file, pair in _pairs_in(changes, paths):
        is_go = family_of(file.path) == "go"
        if _has_other_go_types(file, pair) if is_go else _has_other_types(file, pair):
            causes.append(Retyped(file, pair))
    return causes


def _pairs_in(changes: ChangeSet, paths: list[str]) -> Iterator[tuple[FileChange, Pair]]:
    moved: dict[tuple[str, str], set[str]] = defaultdict(set)  # names, by the new and old file
    for new, old in changes.moves.items() if paths else ():
        moved[new.path, old.path].add(new.definition.qualified)
    for (path, old_path), names in moved.items():
        if path in paths:
            file = FileChange(path, changes.files[old_path].before, changes.files[path].after)
            for pair in file.pairs:
                if pair.definition.qualified in names or pair.definition.owner in names:
                    yield file, pair
    for path in paths:
        file = changes.files[path]
        for pair in (*file.pairs, *_retyped_go_fields(file)):
            yield file, pair


def _retyped_go_fields(file: FileChange) -> Iterator[Pair]:
    """They are no definitions, and `options.Window.border` names nothing else that has changed."""
    for field in file.after.outline.fields if family_of(file.path) == "go" else ():
        for before in file.before.qualified(field.qualified)[:1]:
            if before.written_types != field.written_types:
                yield Pair(before, field)


def _has_other_types(file: FileChange, pair: Pair) -> bool:
    before, after = pair
    definition = pair.definition
    if (file.after if after else file.before).is_local(definition):
        return False
    if before and after:
        is_python = file.after.outline.language == "python"
        is_inferred = after.kind is Kind.VARIABLE and not (after.written_types or is_python)
        if is_inferred or _is_shape(file, after):
            return before.tokens != after.tokens
        if after.kind is Kind.VARIABLE and not after.written_types and before.value != after.value:
            return True  # as when `zone = timezone(name)` becomes `zone = ZoneInfo(name)`
        return before.signature != after.signature or _has_lost_a_key(before, after)
    if file.before.qualified(definition.qualified) and file.after.qualified(definition.qualified):
        return definition.kind.is_callable  # an overload came or went
    owners = [each for each in file.after.qualified(definition.owner) if each.kind.is_type]
    if not (owners and file.before.qualified(definition.owner)):
        return False
    return not after or bool(owners[0].kind is not Kind.CLASS or _is_typed_field(after))


def _has_lost_a_key(before: Definition, after: Definition) -> bool:
    """Of the object that a function returns without declaring its type."""
    lost = set(before.returned_keys.split()) - set(after.returned_keys.split())
    return bool(lost) and not after.written_types


def _has_other_go_types(file: FileChange, pair: Pair) -> bool:
    before, after = pair
    if (file.after if after else file.before).is_local(pair.definition):
        return False
    if before and after:
        if _means_other_packages(file):
            return True
        if after.kind.is_callable:
            return before.signature != after.signature
        is_same = before.written_types == after.written_types and before.bases == after.bases
        return not is_same or before.tokens != after.tokens
    if after:  # a new field, or a new method of an interface
        return bool(after.holder and file.before.qualified(after.holder))
    return True  # another file of the package may now have it, with other types


def _means_other_packages(file: FileChange) -> bool:
    """As when `text/template` becomes `html/template`, or the file's own package is renamed."""
    names = Counter(entry.alias or name_of(entry.module) for entry in file.changed_imports)
    is_swapped = any(count > 1 for count in names.values())
    return is_swapped or file.before.outline.package != file.after.outline.package


def _is_shape(file: FileChange, definition: Definition) -> bool:
    if file.after.outline.language == "python" and definition.kind is Kind.VARIABLE:
        return bool(_PYTHON_ALIAS.fullmatch(definition.name))
    if file.after.outline.language == "go":  # a struct's fields are no definitions
        return definition.kind.is_type
    return definition.kind in _SHAPES


def _is_typed_field(member: Definition) -> bool:
    return member.kind is Kind.VARIABLE and bool(member.written_types)


def users_of(changes: ChangeSet, family: str, causes: list[Retyped]) -> list[str]:
    """The files that may use a retyped definition, the likeliest first.

    A caller can fill in a type without naming it, so what takes or gives that type is sought too.
    """
    project = changes.after.project
    words, judged_calls = _names_to_seek(changes, family, causes)
    holders = _holders(project, family, words | judged_calls)
    for name in (judged_calls - words) & holders.keys():
        holders[name] = _doing_more_than_call(project, holders[name], name)
    indirect = _holders(project, family, _carriers(project, causes, holders) - words)
    return list(dict.fromkeys([*_by_weight(project, holders), *_by_weight(project, indirect)]))


def _names_to_seek(
    changes: ChangeSet, family: str, causes: list[Retyped]
) -> tuple[set[str], set[str]]:
    """Those of which any use needs a checker, and those whose calls the resolver judges."""
    words: set[str] = set()
    judged_calls = set()
    for cause in causes:
        if not parameter_lists.only_come_or_go(changes, cause.file, cause.pair):
            words.update((cause.name, cause.owner_name))
        elif not parameter_lists.still_takes_every_call(cause.file, cause.pair):
            judged_calls.add(cause.name)
            words.add(cause.owner_name)  # its objects may no longer fit a protocol
    if "default" in words:
        module_words = changes.after.evaluator_of(family).rules.module_words
        words.update(*(module_words(each.file.path) for each in causes if each.name == "default"))
    return words - {""}, judged_calls


def _doing_more_than_call(project: Project, paths: list[str], name: str) -> list[str]:
    project.parse(paths)
    return [
        path for path in paths if parameter_lists.does_more_than_call(project.source(path), name)
    ]


def _carriers(project: Project, causes: list[Retyped], holders: dict[str, list[str]]) -> set[str]:
    """The names of the definitions through which other code gets a changed type."""
    types = {cause.name for cause in causes if cause.is_shape}
    carriers = {name for cause in causes for name in _inferred_from(cause.file.after, cause.name)}
    naming_a_type = {path for name in types for path in holders.get(name, ())}
    project.parse(naming_a_type)
    for path in naming_a_type:
        if file := project.source(path):
            carriers.update(_carriers_in(file, types))
    return carriers


def _holders(project: Project, family: str, names: set[str]) -> dict[str, list[str]]:
    return search.holders_of(project, family, names - {"default"}, how=As.NAME).by_word


def _inferred_from(file: SourceFile, name: str) -> Iterator[str]:
    """The variables that get their type from a use of this name, as in `var Usual = load()`."""
    for use in file.uses_named(name) if file.outline.language != "python" else ():
        for holder in file.enclosing(use.holder)[:1]:
            if holder.kind is Kind.VARIABLE and not (holder.written_types or file.is_local(holder)):
                yield holder.name


def _carriers_in(file: SourceFile, types: set[str]) -> Iterator[str]:
    """The names of the definitions that are declared with one of these types."""
    types = _with_types_made_of(file, types)
    for name in types:
        yield from _inferred_from(file, name)
        for use in file.uses_named(name):  # as the bound of a type parameter
            for holder in file.enclosing(use.holder)[:1]:
                if holder.kind.is_callable and holder.name_line == use.line:
                    yield _spelling_of(holder)
    for definition in file.outline.definitions:
        written = [each.type for each in definition.parameters or ()]
        written += [*definition.written_types, *(base[-1] for base in definition.bases)]
        if not file.is_local(definition) and types & words_in(*written):
            yield _spelling_of(definition)


def _with_types_made_of(file: SourceFile, types: set[str]) -> set[str]:
    """As `type Name = keyof typeof table` is of `table`."""
    found, waiting = set(types), list(types)
    while waiting:
        for use in file.uses_named(waiting.pop()):
            for holder in file.enclosing(use.holder):
                if holder.kind in _SHAPES and holder.name not in found:
                    found.add(holder.name)
                    waiting.append(holder.name)
    return found


def _by_weight(project: Project, holders: dict[str, list[str]]) -> list[str]:
    """A rare word says more than a common one."""
    weights: Counter[str] = Counter()
    for paths in filter(None, holders.values()):
        weights.update(dict.fromkeys(paths, len(project.paths) // len(paths)))
    return sorted(weights, key=lambda path: (-weights[path], path))


def _spelling_of(definition: Definition) -> str:
    is_implicit = definition.name == "constructor" or definition.name.startswith("__")
    return (is_implicit and definition.owner.rpartition(".")[2]) or definition.name
