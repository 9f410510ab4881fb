"""Which new and removed definitions a search in free text would find."""

from __future__ import annotations

import re

from gitnexus_kit.analysis.graph import Change, DefinitionChange
from gitnexus_kit.model import GraphCall

_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+"  # not compiled, since few calls search
_STEM_LENGTH = 6
_FILLERS = {"a", "an", "and", "for", "how", "i", "in", "of", "on", "or", "th", "to", "with"}


def matching(call: GraphCall, definitions: list[DefinitionChange]) -> list[DefinitionChange]:
    """The best match first."""
    wanted = {stem for word in (*call.symbols, *call.words) for stem in stems_of(word)}
    scores = {}
    for definition in definitions:
        if definition.change in (Change.ADDED, Change.REMOVED, Change.OTHER_FILE):
            shared = wanted & stems_of(definition.node.name)
            scores[definition] = len(shared) + (definition.path in call.files)
    return sorted(filter(scores.get, scores), key=lambda definition: -scores[definition])


def stems_of(name: str) -> set[str]:
    """`parseHTTPHeaders` gives pars, http and header: cut short, so that word forms match."""
    stems = set()
    for word in map(str.lower, re.findall(_WORD, name)):
        stem = word.removesuffix("ing").removesuffix("ed").rstrip("es")
        stems.add(stem[:_STEM_LENGTH] or word)
    return stems - _FILLERS
