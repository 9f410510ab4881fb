"""Which changes can move the edges of other files. An engine's incremental run gets those wrong.

Engines also link by a bare name, so a name that another file holds counts even where the resolver
would not lead it here.
"""

from __future__ import annotations

import re

from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.project import decoded
from gitnexus_kit.analysis.search import Words
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import NoOutline
from gitnexus_kit.text import quote

_CALLED_BY_OWNER = ("constructor", "init", "initialize", "new")
_EXPORTED_UNNAMED = re.compile(r"\bexport\s+default\b|\bmodule\.exports\b|\bexport\s*=")
_PLAIN_NAME = re.compile(r"[\w$]+")


def reaching_other_files(changes: ChangeSet) -> dict[str, str]:
    """By path, words that follow the file's name in a sentence."""
    reasons = dict.fromkeys(changes.manifests, "steers imports")
    for path, why in changes.not_compared.items():
        reasons[path] = _came_or_went(changes, path) or why.cause.value
    names: dict[str, set[str]] = {}
    for path, file in changes.files.items():
        if reason := _came_or_went(changes, path) or _outside_definitions(file):
            reasons[path] = reason
        else:
            names[path] = _changed_names(file)
    if not reasons:
        spread = Spread(changes, most_files=0)
        for path in names:
            names[path] |= spread.files[path].passed_on
    return reasons | _named_elsewhere(changes, names)


def _came_or_went(changes: ChangeSet, path: str) -> str:
    if path not in changes.before.project.paths:
        return "was added"
    return "was removed" if path not in changes.after.project.paths else ""


def _outside_definitions(file: FileChange) -> str:
    if file.has_new_errors:
        return NoOutline.SYNTAX.value
    if file.changed_imports:
        return "has changed imports"
    if any(pair.change is Change.BASES for pair in file.pairs):
        return "has changed base classes"
    return "has changed exports or top-level code" if file.has_other_top_level else ""


def _changed_names(file: FileChange) -> set[str]:
    """Those by which another file would reach a definition that is not as it was."""
    names = set()
    for pair in file.pairs:
        definition = pair.definition
        # What a variable or a class's own body holds can be the type of another file's receiver.
        is_inner = pair.change is Change.BODY and definition.kind.is_callable
        is_local = (file.after if pair.after else file.before).is_local(definition)
        if pair.change not in (None, Change.LINES) and not is_inner and not is_local:
            names |= {definition.name, *_implied_names(pair)}
    return names


def _implied_names(pair: Pair) -> list[str]:
    definition = pair.definition
    names = []
    if definition.owner and (
        definition.name.startswith("__") or definition.name in _CALLED_BY_OWNER
    ):
        names.append(definition.owner.rpartition(".")[2])
    # A new subclass becomes a target of the calls that others make through its base.
    if pair.change in (Change.ADDED, Change.REMOVED):
        names += [name for base in definition.bases for name in base if _PLAIN_NAME.fullmatch(name)]
    return names


def _named_elsewhere(changes: ChangeSet, names: dict[str, set[str]]) -> dict[str, str]:
    project = changes.after.project
    reasons = {}
    homes: dict[str, set[str]] = {}
    for path, own in names.items():
        is_script = family_of(path) == "javascript"
        if own and is_script and _EXPORTED_UNNAMED.search(project.text(path)):
            reasons[path] = "may export something else by default"
        elif not all(map(_PLAIN_NAME.fullmatch, own)):
            reasons[path] = "has changed an operator or a quoted name"
        else:
            for name in own:
                homes.setdefault(name, set()).add(path)
    sought = Words(homes)
    for other, content in project.scan(sorted(project.paths) if homes else ()):
        for name in sought.among(decoded(content)):
            for path in homes[name] - {other}:
                reasons.setdefault(path, f"has changed {quote(name)}, which other files name")
        if all(path in reasons for path, own in names.items() if own):
            break
    return reasons
