"""Go's types as they are written, as far as it takes to tell two apart for certain."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitnexus_kit.analysis.breaking.argument_types import type_at
from gitnexus_kit.analysis.meanings import Instance, Outside, Place
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Kind

_PACKAGE = re.compile(r"\w+\.")
_PLAIN_TYPE = re.compile(r"((?:\*|\[\])*)((?:\w+\.)?\w+)")
_SAME_TYPES = {"interface{}": "any", "uint8": "byte", "int32": "rune"}
_ALIAS = re.compile(r"\b(?:uint8|int32)\b|interface\{\}")
_BASIC = re.compile(r"string|bool|byte|rune|u?int\d*|float\d+")


class GoType(NamedTuple):
    prefix: str  # such as `[]*`
    name: str
    kind: Kind | None  # None outside the project

    @property
    def takes_only_itself(self) -> bool:
        """An interface takes others, and so may a library's type or a name for a slice."""
        return bool(self.prefix or self.kind is Kind.CLASS or _BASIC.fullmatch(self.name))


def bare(written: str) -> str:
    """Without packages, and with one spelling for what the language itself spells in two ways."""
    return _PACKAGE.sub("", _in_one_spelling(written))


def read(resolver: Resolver, file: SourceFile, written: str) -> GoType | None:
    """None if it may be another type than it seems, as an alias or a type parameter is."""
    plain = _PLAIN_TYPE.fullmatch(_in_one_spelling(written))
    if plain is None:
        return None
    prefix, name = plain[1], bare(plain[2])
    meaning = type_at(resolver, Place(file), plain[2])
    if isinstance(meaning, Instance) and meaning.type.name == name:
        return GoType(prefix, name, meaning.type.kind)
    if isinstance(meaning, Outside) and meaning.name == name:
        return GoType(prefix, name, None)
    return None


def excludes(old: GoType, new: GoType) -> bool:
    """Whether no value but `nil` fits both. A constant fits many types that are no pointers."""
    if old == new or not new.takes_only_itself:
        return False
    if not old.takes_only_itself:
        return old.kind is Kind.TYPE and new.prefix == "*" and old.name == new.name
    if old.prefix == new.prefix:
        return bool(old.prefix) and old.name != new.name
    return True


def _in_one_spelling(written: str) -> str:
    return _ALIAS.sub(lambda alias: _SAME_TYPES[alias[0]], written)
