"""How one file's present text differs from its indexed text, by their outlines."""

from __future__ import annotations

from gitnexus_kit.symbols.outline import Definition, Import, NoOutline, Outline, Use

EMPTY = Outline(language="", definitions=(), imports=(), uses=(), top_level="")


def comparable(
    old: Outline | NoOutline, new: Outline | NoOutline
) -> tuple[Outline, Outline] | None:
    """None if the file's difference cannot be told.

    Syntax errors that are the same on both sides are gaps in the grammar. The edit lies outside
    them, where the parser can read it.
    """
    if isinstance(old, Outline) and isinstance(new, Outline):
        return old, new
    if isinstance(old, NoOutline) and isinstance(new, NoOutline) and old.partial and new.partial:
        gaps = [[(e.holder, e.tokens) for e in side.errors] for side in (old.partial, new.partial)]
        return (old.partial, new.partial) if gaps[0] == gaps[1] else None
    return None


def uses_only_in(these: Outline, others: Outline) -> list[Use]:
    known = {(use[:2], use[3:]) for use in others.uses}
    return [use for use in these.uses if (use[:2], use[3:]) not in known]


def imports_only_in(these: Outline, others: Outline) -> list[Import]:
    known = {one.replace(line=0) for one in others.imports}
    return [one for one in these.imports if one.replace(line=0) not in known]


def paired(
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


def change_of(old: Definition | None, new: Definition | None) -> str:
    """The first that applies of: added, removed, bases, signature, body, moved. Else empty."""
    if old is None or new is None:
        return "added" if new else "removed"
    if old.bases != new.bases:
        return "bases"
    if (old.signature, old.kind) != (new.signature, new.kind):
        return "signature"
    if old.tokens != new.tokens:
        return "body"
    return "" if (old.first_line, old.last_line) == (new.first_line, new.last_line) else "moved"
