"""Which changes can move the edges of other files. An engine's incremental run gets those wrong."""

from __future__ import annotations

import re

from gitnexus_kit import text
from gitnexus_kit.freshness.ledger import Ledger
from gitnexus_kit.symbols import difference, modules
from gitnexus_kit.symbols.outline import Definition, NoOutline, Outline

# By path: the outlines before and after. None where there is no such file.
Versions = dict[str, tuple[Outline | NoOutline | None, Outline | NoOutline | None]]

_CALLABLE = ("function", "method")
_CALLED_BY_OWNER = ("constructor", "init", "initialize", "new")
_EXPORTED_UNNAMED = re.compile(r"\bexport\s+default\b|\bmodule\.exports\b|\bexport\s*=")


def reaching(ledger: Ledger, versions: Versions) -> dict[str, str]:
    """By path, words that follow the file's name in a sentence."""
    reasons: dict[str, str] = {}
    names: dict[str, set[str]] = {}
    for path, (old, new) in versions.items():
        if old is None or new is None:
            reasons[path] = "was added" if old is None else "was removed"
        elif not (sides := difference.comparable(old, new)):
            reasons[path] = next(o for o in (new, old) if isinstance(o, NoOutline)).explanation
        elif reason := _outside_definitions(*sides):
            reasons[path] = reason
        elif changed := _changed_names(*sides):
            names[path] = changed
    return reasons | _used_elsewhere(ledger, names)


def _outside_definitions(old: Outline, new: Outline) -> str:
    if difference.imports_only_in(old, new) or difference.imports_only_in(new, old):
        return "has other imports"
    pairs = difference.paired(old.definitions, new.definitions)
    if any((a.bases if a else ()) != (b.bases if b else ()) for a, b in pairs if a and b):
        return "has other base classes"
    return "has other exports or top-level code" if old.top_level != new.top_level else ""


def _changed_names(old: Outline, new: Outline) -> set[str]:
    """Those by which another file would reach a definition that is not as it was."""
    functions = {d.qualified for d in (*old.definitions, *new.definitions) if d.kind in _CALLABLE}
    names = set()
    for before, now in difference.paired(old.definitions, new.definitions):
        one, change = now or before, difference.change_of(before, now)
        assert one
        # What a variable or a class's own body holds can be the type of another file's receiver.
        is_inner = change == "body" and one.kind in _CALLABLE
        if change not in ("", "moved") and not is_inner and one.holder not in functions:
            names |= {one.name, *_implied_names(one, change)}
    return names


def _implied_names(one: Definition, change: str) -> list[str]:
    owner = one.qualified.split(".")[-2:-1]
    is_implicit = one.name.startswith("__") or one.name in _CALLED_BY_OWNER
    # A new subclass becomes a target of the calls that others make through its base.
    bases = re.findall(r"\w+", " ".join(one.bases)) if change in ("added", "removed") else []
    return [*owner * is_implicit, *bases]


def _used_elsewhere(ledger: Ledger, names: dict[str, set[str]]) -> dict[str, str]:
    reasons = {
        path: "may export something else by default"
        for path in names
        if modules.family_of(path) == "javascript"
        and _EXPORTED_UNNAMED.search(text.current_text(ledger.repo.root, path) or "")
    }
    owners: dict[str, set[str]] = {}
    for path in names.keys() - reasons.keys():
        for name in names[path]:
            owners.setdefault(name, set()).add(path)
    for other, _ in ledger.signatures() if owners else ():
        content = text.current_text(ledger.repo.root, other) or ""
        for name in owners.keys() & re.findall(r"[\w$]+", content.replace("\0", "")):
            for path in owners[name] - {other}:
                reasons.setdefault(path, f"has changed {text.quote(name)}, which other files name")
        if len(reasons) == len(names):
            break
    odd = {path for name in owners for path in owners[name] if not re.fullmatch(r"[\w$]+", name)}
    return dict.fromkeys(odd, "has changed an operator or a quoted name") | reasons
