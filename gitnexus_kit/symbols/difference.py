"""How the present text of some files differs from the indexed text, by their outlines."""

from __future__ import annotations

from gitnexus_kit.model import Record
from gitnexus_kit.symbols.outline import Definition, Import, NoOutline, Outline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Literal

    from gitnexus_kit.symbols.outline import Use

    # Of several, the first that applies. `moved` is for lines only.
    Change = Literal["added", "removed", "bases", "signature", "body", "moved"]
    # The indexed outline and the present one. None where the file does not exist.
    Pair = tuple[Outline | None, Outline | None]

EMPTY = Outline(language="", definitions=(), imports=(), uses=(), top_level="")


class DefinitionChange(Record):
    change: Change
    path: str
    name: str
    qualified: str
    kind: str
    # The first line, the name's line and the last line. Zeros on the side where it is absent.
    old_lines: tuple[int, int, int]
    new_lines: tuple[int, int, int]
    old_bases: tuple[str, ...]
    new_bases: tuple[str, ...]


class FileDifference(Record):
    state: Literal["added", "deleted", "changed"]
    definitions: tuple[DefinitionChange, ...]
    added_uses: tuple[Use, ...]
    lost_uses: tuple[Use, ...]
    added_imports: tuple[Import, ...]
    lost_imports: tuple[Import, ...]
    top_level_changed: bool

    @property
    def only_moved(self) -> bool:
        return (
            self.state == "changed"
            and not (self.top_level_changed or self.added_uses or self.lost_uses)
            and all(one.change == "moved" for one in self.definitions)
        )


class Difference(Record):
    files: dict[str, FileDifference]  # without the files in which nothing differs or moved

    @property
    def only_moved(self) -> bool:
        return all(file.only_moved for file in self.files.values())

    def changed_definitions(self) -> list[DefinitionChange]:
        """What `detect_changes` should list."""
        every = (one for file in self.files.values() for one in file.definitions)
        return [one for one in every if one.change != "moved"]

    def matching(self, words: tuple[str, ...] | list[str]) -> list[DefinitionChange]:
        """The new and removed definitions for a free-text search, the best match first."""
        wanted = {stem for word in words for stem in _stems(word)}
        scored = [
            (len(wanted & _stems(one.name)), one)
            for one in self.changed_definitions()
            if one.change in ("added", "removed")
        ]
        return [one for score, one in sorted(scored, key=lambda pair: -pair[0]) if score]


def comparable(
    indexed: Outline | NoOutline | None, present: Outline | NoOutline | None
) -> Pair | None:
    """None if the file's difference cannot be told.

    Syntax errors that are the same on both sides are gaps in the grammar. The edit lies outside
    them, where the parser can read it.
    """
    if not isinstance(indexed, NoOutline) and not isinstance(present, NoOutline):
        return indexed, present
    if isinstance(indexed, NoOutline) and isinstance(present, NoOutline):
        old, new = indexed.partial, present.partial
        if old and new and _gaps(old) == _gaps(new):
            return old, new
    return None


def difference_of(pairs: Mapping[str, Pair]) -> Difference:
    files = {path: _of_file(path, *pairs[path]) for path in sorted(pairs)}
    return Difference(
        files={path: file for path, file in files.items() if file.definitions or not file.only_moved}
    )


_RECORD_LISTS = {"definitions": DefinitionChange, "added_imports": Import, "lost_imports": Import}


def flattened(difference: Difference) -> dict[str, Any]:
    """In types that `marshal` takes."""
    return {
        path: vars(file) | {key: [*map(vars, getattr(file, key))] for key in _RECORD_LISTS}
        for path, file in difference.files.items()
    }


def restored(flat: dict[str, Any]) -> Difference:
    def file(fields: dict[str, Any]) -> FileDifference:
        lists = {key: tuple(cls(**one) for one in fields[key]) for key, cls in _RECORD_LISTS.items()}
        return FileDifference(**fields | lists)

    return Difference(files={path: file(fields) for path, fields in flat.items()})


def _gaps(outline: Outline) -> list[tuple[str, str]]:
    return [(region.holder, region.tokens) for region in outline.errors]


def _of_file(path: str, indexed: Outline | None, present: Outline | None) -> FileDifference:
    old, new = indexed or EMPTY, present or EMPTY
    changes = (_change(path, *pair) for pair in _paired(old.definitions, new.definitions))
    return FileDifference(
        state="changed" if indexed and present else "added" if present else "deleted",
        definitions=tuple(filter(None, changes)),
        added_uses=_only_in(new.uses, old.uses, _use_key),
        lost_uses=_only_in(old.uses, new.uses, _use_key),
        added_imports=_only_in(new.imports, old.imports, _import_key),
        lost_imports=_only_in(old.imports, new.imports, _import_key),
        top_level_changed=old.top_level != new.top_level,
    )


def _only_in(
    these: tuple[Any, ...], others: tuple[Any, ...], key: Callable[[Any], object]
) -> tuple[Any, ...]:
    known = set(map(key, others))
    return tuple(one for one in these if key(one) not in known)


def _use_key(use: Use) -> object:
    return use[:2], use[3:]


def _import_key(one: Import) -> object:
    return one.module, one.name, one.alias, one.reexported, one.wildcard, one.holder


def _paired(
    old: tuple[Definition, ...], new: tuple[Definition, ...]
) -> list[tuple[Definition | None, Definition | None]]:
    """Overloads share a name, so the most alike are paired first."""
    partners: dict[int, int] = {}
    for likeness in ("tokens", "signature", "name"):
        taken = set(partners.values())
        free: dict[tuple[str, str], list[int]] = {}
        for at in reversed(range(len(old))):
            if at not in taken:
                free.setdefault((old[at].qualified, getattr(old[at], likeness)), []).append(at)
        for at, one in enumerate(new):
            if at not in partners and (alike := free.get((one.qualified, getattr(one, likeness)))):
                partners[at] = alike.pop()
    taken = set(partners.values())
    return [
        *((old[partners[at]] if at in partners else None, one) for at, one in enumerate(new)),
        *((one, None) for at, one in enumerate(old) if at not in taken),
    ]


def _change(path: str, old: Definition | None, new: Definition | None) -> DefinitionChange | None:
    change: Change
    if old is None or new is None:
        change = "added" if new else "removed"
    elif old.bases != new.bases:
        change = "bases"
    elif (old.signature, old.kind) != (new.signature, new.kind):
        change = "signature"
    elif old.tokens != new.tokens:
        change = "body"
    elif _lines(old) != _lines(new):
        change = "moved"
    else:
        return None
    either = new or old
    assert either
    return DefinitionChange(
        change=change,
        path=path,
        name=either.name,
        qualified=either.qualified,
        kind=either.kind,
        old_lines=_lines(old),
        new_lines=_lines(new),
        old_bases=old.bases if old else (),
        new_bases=new.bases if new else (),
    )


def _lines(one: Definition | None) -> tuple[int, int, int]:
    return (one.first_line, one.name_line, one.last_line) if one else (0, 0, 0)


def _stems(name: str) -> set[str]:
    """`parseHTTPHeaders` gives parse, http and header, cut short so that word forms match."""
    spaced = []
    for before, char, after in zip(f" {name}", name, f"{name[1:]} ", strict=False):
        starts_word = char.isupper() and (not before.isupper() or after.islower())
        spaced.append(" " if not char.isalnum() else f" {char}" if starts_word else char)
    words = "".join(spaced).lower().split()
    stems = {word.removesuffix("ing").removesuffix("ed").rstrip("es")[:6] or word for word in words}
    return stems - _FILLERS


_FILLERS = {"a", "an", "and", "for", "how", "i", "in", "of", "on", "or", "th", "to", "with"}
