"""Which symbols a search pattern asks for. The dialects of grep and ripgrep are read alike."""

from __future__ import annotations

import sys
from typing import NamedTuple

from gitnexus_kit.symbols.table import Defined, SymbolTable

_MOST_CHARACTERS = 300
_MOST_ALTERNATIVES = 12
_MOST_DEFINITIONS = 12  # a name with more is a convention, and the graph would only list them
_ANYTHING = "\0"
# In this order, regular expressions become the text that they look for.
_SPELLINGS = (
    *((space + times, " ") for space in ("\\s", "[[:space:]]", " ") for times in ("+", "*", "")),
    *((mark, "") for mark in ("\\b", "\\<", "\\>", "^")),
    *((wildcard, f" {_ANYTHING} ") for wildcard in (".*", ".+", "\\w+", "\\w*")),
    *((f"\\{char}", char) for char in "().${"),
    ("[(]", "("),
)
_DEFINES_TYPE = {"class", "struct", "interface", "enum", "trait", "type", "record", "protocol"}
_DEFINES = {*_DEFINES_TYPE, "def", "function", "func", "fn", "fun", "const", "let", "var", "val"}
_MODIFIERS = {"async", "export", "default", "pub", "public", "private", "static", "abstract"}
_USES = {"import", "new", "raise", "throw", "await", "extends", "implements", "impl"}
_ENDINGS = ("(self", "()", "(", "=", ":", "{", "<")
_TYPE_KINDS = {*_DEFINES_TYPE, "typealias", "typedef", "union"}
_OWN_OBJECT = ("", "self", "this", "cls")
# A project may define these too, but a search for one is mostly after a library's or after text.
_EVERYDAY = (
    " add append close debug delete error eval exception exec exit fetch file filter find format "
    "get info input join list log map note open path pop print push put read remove replace "
    "require set sleep sort split todo update usage warn warning write "
)


class Wanted(NamedTuple):
    name: str
    owner: str = ""  # what stands before the dot
    keyword: str = ""  # the word that defines it, such as def
    called: bool = False


class Hit(NamedTuple):
    name: str
    definitions: list[Defined]
    wants_definition: bool


def wanted_by(patterns: tuple[str, ...]) -> list[Wanted]:
    """One for each alternative; none if any alternative is more than a name in code."""
    if sum(map(len, patterns)) > _MOST_CHARACTERS:
        return []
    wanted = []
    for pattern in patterns:
        for text in _alternatives(pattern.replace("\\|", "|")):
            symbol = _wanted(text)
            if symbol is None:
                return []
            wanted.append(symbol)
    return wanted


def hits(wanted: list[Wanted], table: SymbolTable, exact_case: bool, bounded: bool) -> list[Hit]:
    """The symbols, if the graph defines every one and none could as well be a plain word."""
    by_name: dict[str, Hit] = {}
    for symbol in wanted:
        definitions = table.defined(symbol.name)
        if len(definitions) > _MOST_DEFINITIONS:
            return []
        definitions = [place for place in definitions if _may_own(symbol.owner, place, table)]
        if not definitions or not _is_meant_as_code(symbol, definitions, exact_case, bounded):
            return []
        hit = Hit(name=symbol.name, definitions=definitions, wants_definition=bool(symbol.keyword))
        by_name.setdefault(symbol.name, hit)
    return list(by_name.values())


def _may_own(owner: str, definition: Defined, table: SymbolTable) -> bool:
    """`ctx.invoke` may be Context's method, but `json.loads` is not this project's `loads`."""
    if owner in _OWN_OBJECT or owner in definition.path.rpartition(".")[0].split("/"):
        return True
    variable = owner.replace("_", "").lower()
    if not variable or owner in sys.stdlib_module_names:
        return False
    for enclosing in table.outline(definition.path):
        if enclosing.kind not in _TYPE_KINDS:
            continue
        # A type that is named outright may have its methods elsewhere in the file, as in Go.
        holds_it = enclosing.start_line <= definition.start_line <= enclosing.end_line
        if holds_it or enclosing.name == owner:
            type_name = enclosing.name.lower()
            if type_name.endswith(variable) or _abbreviates(variable, type_name):
                return True
    return False


def _abbreviates(short: str, name: str) -> bool:
    """Loosely: cmd for command, and ctx for context."""
    return short[0] == name[0] and len(short) <= 4 and all(letter in name for letter in short)


def _is_meant_as_code(
    symbol: Wanted, definitions: list[Defined], exact_case: bool, bounded: bool
) -> bool:
    name = symbol.name
    if name.startswith("__") and name.endswith("__"):
        return False
    is_bare = not (symbol.keyword or symbol.owner or symbol.called)
    if is_bare and all(definition.kind == "property" for definition in definitions):
        return False  # a field's name is also a key in settings, a column or a keyword argument
    if "_" in name or "$" in name or (not name.isupper() and name[1:] != name[1:].lower()):
        return True
    is_type = any(definition.kind in _TYPE_KINDS for definition in definitions)
    if symbol.keyword:
        return is_type or symbol.keyword not in _DEFINES_TYPE
    if symbol.owner:
        return True
    if f" {name.lower()} " in _EVERYDAY:
        return False
    return symbol.called or (exact_case and name.istitle() and (is_type or bounded))


def _alternatives(pattern: str) -> list[str]:
    """Spells out groups such as `def (sign|unsign)` and `(async )?def`."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        text = waiting.pop(0)
        before, _, after = text.partition(")")
        before, opened, inner = before.rpartition("(")
        optional = after.startswith("?") and not inner.endswith("\\")
        if ")" in text and opened and ("|" in inner or optional):
            options = inner.removeprefix("?:").removesuffix("\\").split("|")
            if optional:
                options.append("")
                after = after.removeprefix("?")
            waiting += [before.removesuffix("\\") + option + after for option in options]
        else:
            done += text.split("|")
        if len(done) + len(waiting) > _MOST_ALTERNATIVES:
            return [""]
    return done


def _wanted(text: str) -> Wanted | None:
    for spelling, meaning in _SPELLINGS:
        text = text.replace(spelling, meaning)
    text = " ".join(text.split()).strip(f" {_ANYTHING}").removesuffix("$")
    if text.startswith(f"class {_ANYTHING} (") and text.endswith(")"):  # its subclasses
        text = text.partition("(")[2][:-1]
    ending = next((ending for ending in _ENDINGS if text.endswith(ending)), "")
    *lead, last = text.removesuffix(ending).split() or [""]
    if lead[:1] == ["from"] and lead[2:3] == ["import"]:
        lead = lead[2:]
    if lead in (["import", _ANYTHING], ["import", "{"], ["func", _ANYTHING]):
        lead = lead[:1]
    if not all(word in _DEFINES or word in _MODIFIERS or word in _USES for word in lead):
        return None
    last = last.removeprefix("@").replace("super().", "self.")
    owner, _, name = last.replace("::", ".").replace("->", ".").rpartition(".")
    if not name.replace("$", "_").isidentifier() or (owner and not owner.isidentifier()):
        return None
    keyword = lead[-1] if lead and lead[-1] in _DEFINES else ""
    if ending in ("=", ":") and not keyword:  # a keyword argument, a key or a label
        return None
    return Wanted(name=name, owner=owner, keyword=keyword, called=ending.startswith("("))
