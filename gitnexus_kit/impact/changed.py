"""The definitions that a branch changed. A move or a rename is one change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.likeness import Located
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Kind
from gitnexus_kit.text import is_test


class Changed(NamedTuple):
    before: Located | None
    after: Located | None
    change: str  # added, removed, moved, renamed, signature or body
    edit: str = ""  # signature or body, if that changed along with a move or a rename

    @property
    def located(self) -> Located:
        located = self.after or self.before
        assert located
        return located

    def parameter_changes(self) -> tuple[list[str], list[str]]:
        """The names of those that came, and of those that went."""
        old = self.before.definition.parameters if self.before else None
        new = self.after.definition.parameters if self.after else None
        if old is None or new is None:
            return [], []
        old_names = [parameter.name for parameter in old if parameter.name]
        new_names = [parameter.name for parameter in new if parameter.name]
        added = [name for name in new_names if name not in old_names]
        return added, [name for name in old_names if name not in new_names]


def origins(changes: ChangeSet) -> dict[Located, Located]:
    """What each definition that was moved or renamed, or both, was before."""
    known = changes.moves | changes.renames
    for likeness in (_name_without_privacy, _text_without_name):
        known |= _moved_under_another_name(changes, known, likeness)
    return known


def definitions(changes: ChangeSet, known_origins: dict[Located, Located]) -> list[Changed]:
    departed = set(known_origins.values())
    travelled = {_name_of(new): _name_of(old) for new, old in known_origins.items()}
    changed = []
    for file in changes.files.values():
        for pair, has_other_body in _outer_pairs(changes, file):
            before = Located(file.path, pair.before) if pair.before else None
            after = Located(file.path, pair.after) if pair.after else None
            if after and after in known_origins:
                before = known_origins[after]
                edit = _edit_on_the_way(changes, before, after)
                if travelled.get(_owner_of(after)) != _owner_of(before):
                    is_renamed = before.definition.name != after.definition.name
                    changed.append(
                        Changed(before, after, "renamed" if is_renamed else "moved", edit)
                    )
                elif _is_renamed_apart_from_owner(before.definition, after.definition):
                    changed.append(Changed(before, after, "renamed", edit))
                elif edit:  # otherwise it only came along with its type
                    changed.append(Changed(before, after, edit))
            elif before not in departed and (_change_of(pair) or has_other_body):
                changed.append(Changed(before, after, _change_of(pair) or "body"))
    return changed


def _name_of(located: Located) -> tuple[str, str]:
    return located.path, located.definition.qualified


def _owner_of(located: Located) -> tuple[str, str]:
    return located.path, located.definition.owner


def _is_renamed_apart_from_owner(before: Definition, after: Definition) -> bool:
    """A constructor may bear its type's name."""
    return after.name not in (before.name, after.owner.rpartition(".")[2])


def _change_of(pair: Pair) -> str:
    if pair.change in (None, Change.LINES):
        return ""
    return "signature" if pair.change is Change.BASES else pair.change.value


def _edit_on_the_way(changes: ChangeSet, old: Located, new: Located) -> str:
    if old.definition.name != new.definition.name:  # the name is a part of the signature's digest
        if old.definition.parameters != new.definition.parameters:
            return "signature"
        return "" if old.definition.unnamed == new.definition.unnamed else "body"
    if edit := _change_of(Pair(old.definition, new.definition)):
        return edit
    inside_before = _digests_inside(changes.files[old.path].before.outline.definitions, old)
    inside_after = _digests_inside(changes.files[new.path].after.outline.definitions, new)
    return "body" if inside_before != inside_after else ""


def _digests_inside(definitions: tuple[Definition, ...], function: Located) -> list[str]:
    if not function.definition.kind.is_callable:
        return []
    prefix = f"{function.definition.qualified}."
    return [each.tokens for each in definitions if each.qualified.startswith(prefix)]


def _outer_pairs(changes: ChangeSet, file: FileChange) -> Iterator[tuple[Pair, bool]]:
    """Each with whether something that it defines inside itself has changed."""
    outer = []
    with_other_body: set[str] = set()
    for pair in changes.sure_pairs(file):
        side = file.after if pair.after else file.before
        around = side.enclosing(pair.definition.holder)
        functions = [each.qualified for each in around if each.kind.is_callable]
        if functions and _change_of(pair):
            with_other_body.update(functions)
        elif not (
            functions or pair.definition.kind.only_groups or _is_in_test_callback(side, pair)
        ):
            outer.append(pair)
    for pair in outer:
        yield pair, pair.definition.qualified in with_other_body


def _is_in_test_callback(side: SourceFile, pair: Pair) -> bool:
    return is_test(side.path) and side.is_local(pair.definition)


def _moved_under_another_name(
    changes: ChangeSet, known: dict[Located, Located], likeness: Callable[[Definition], Hashable]
) -> dict[Located, Located]:
    """Top-level functions and variables, where only one left and one came that are so alike."""
    taken = {*known, *known.values()}
    gone: dict[Hashable, list[Located]] = defaultdict(list)
    come: dict[Hashable, list[Located]] = defaultdict(list)
    for path, file in changes.files.items():
        for pair in changes.sure_pairs(file):
            definition, located = pair.definition, Located(path, pair.definition)
            is_plain = not definition.holder and definition.kind in (Kind.FUNCTION, Kind.VARIABLE)
            if not is_plain or all(pair) or located in taken:
                continue
            if alike := likeness(definition):
                side = come if pair.after else gone
                side[family_of(path), definition.kind, alike].append(located)
    pairs = {}
    for key, arrivals in come.items():
        if len(arrivals) == len(gone[key]) == 1:
            pairs[arrivals[0]] = gone[key][0]
    return pairs


def _name_without_privacy(definition: Definition) -> Hashable:
    """A helper that moves to its only user often gains an underscore, or loses its capital."""
    return definition.name.strip("_").lower()


def _text_without_name(definition: Definition) -> Hashable:
    """Short ones are alike by chance."""
    return definition.unnamed if definition.last_line - definition.name_line >= 2 else None
