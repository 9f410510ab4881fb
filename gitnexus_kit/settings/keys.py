"""Every settings key, and the forms in which people write its value."""

from __future__ import annotations

import math
import os
import re
import shlex
from collections.abc import Callable
from typing import Any

from gitnexus_kit.settings.gates import GATES
from gitnexus_kit.settings.ranges import RANGES
from gitnexus_kit.symbols.languages import LANGUAGES
from gitnexus_kit.text import quote

FORMAT_VERSION = 1
MODES = ("block", "wait", "warn", "live")
# The two that are left out are ways to write TypeScript.
CHECKED_LANGUAGES = tuple(name for name in LANGUAGES if name not in ("tsx", "component"))

_TRUE = ("true", "yes", "on", "y", "1")
_FALSE = ("false", "no", "off", "n", "0")

# Values arrive as the text that was written, or as lists and mappings of such text.
Reader = Callable[[Any], Any]


def _word(value: Any, expected: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be {expected}, not a list or mapping")
    return value.strip().lower()


def _switch(value: Any) -> bool:
    word = _word(value, "true or false")
    if word not in _TRUE + _FALSE:
        raise ValueError(f"must be true or false, not {quote(value)}")
    return word in _TRUE


def _choice(*options: str) -> Reader:
    expected = f"{', '.join(options[:-1])} or {options[-1]}"

    def read(value: Any) -> str:
        word = _word(value, expected)
        if word in _FALSE and "off" in options:
            return "off"
        if word not in options:
            raise ValueError(f"must be {expected}, not {quote(value)}")
        return word

    return read


def _number(least: float, whole: bool = False) -> Reader:
    expected = f"a {'whole ' if whole else ''}number, {least:g} or more and below a billion"

    def read(value: Any) -> float:
        word = _word(value, expected)
        number = float(word) if re.fullmatch(r"\+?[0-9]*\.?[0-9]+", word) else math.nan
        if not least <= number < 1e9 or (whole and not number.is_integer()):
            raise ValueError(f"must be {expected}, not {quote(value)}")
        return int(number) if number.is_integer() else number

    return read


def _in_range(key: str, whole: bool = False) -> Reader:
    return _number(RANGES[key].least, whole)


def _version(value: Any) -> int:
    version = int(_number(1, whole=True)(value))
    if version > FORMAT_VERSION:
        raise ValueError(
            f"is {version}, but this kit reads settings format {FORMAT_VERSION}; upgrade it"
        )
    return version


def _names(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("must be a list of names")
    return re.findall(r"[^\s,;]+", " ".join(items).lower())


def _extensions(value: Any) -> list[str]:
    kinds = [name.lstrip("*.") for name in _names(value)]
    for kind in kinds:
        if not re.fullmatch(r"[\w+-]+", kind):
            raise ValueError(f"must list single extensions such as py or .ts, not {quote(kind)}")
    return kinds


def words_of(line: str, on_windows: bool) -> list[str]:
    """On Windows a backslash is part of a path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if on_windows:
        words.escape = ""
    return list(words)


def _command(value: Any) -> list[str]:
    if isinstance(value, str):
        whole = os.path.isfile(value)  # a path with spaces needs no second pair of quotes
        value = [value] if whole else words_of(value, os.name == "nt")
    if not (isinstance(value, list) and value and all(isinstance(word, str) for word in value)):
        raise ValueError("must be a command line or a list of its words")
    return [os.path.expanduser(word) for word in value]


def _address(value: Any) -> str:
    _word(value, "a folder or a URL")
    return str(value).strip()


def _commands(value: Any) -> dict[str, list[str]]:
    by_engine = value if isinstance(value, dict) else {"": value}
    return {engine.lower(): _command(command) for engine, command in by_engine.items()}


def _type_checkers(value: Any) -> dict[str, list[str]]:
    """A language that is `on` or blank keeps the kit's own checker, and is left out."""
    if isinstance(value, str) and value.strip().lower() in _TRUE + _FALSE:
        value = dict.fromkeys(CHECKED_LANGUAGES, value)
    if not isinstance(value, dict):
        raise ValueError("must be off, or give each language its command, as in `go: gopls`")
    commands: dict[str, list[str]] = {}
    for written, command in value.items():
        language = written.strip().lower()
        if language not in CHECKED_LANGUAGES:
            choices = ", ".join(CHECKED_LANGUAGES)
            raise ValueError(f"names {quote(written)}; the languages are {choices}")
        word = command.strip().lower() if isinstance(command, str) else None
        if word in _FALSE:
            commands[language] = []
        elif word not in (*_TRUE, ""):
            commands[language] = _command(command)
    return commands


READERS: dict[str, Reader] = {
    "version": _version,
    "mode": _choice(*MODES),
    "driftRefreshThreshold": _in_range("driftRefreshThreshold", whole=True),
    "blockWhenTargetChanged": _switch,
    "sourceExts": _extensions,
    "autoRefresh": _switch,
    "refreshWaitSeconds": _in_range("refreshWaitSeconds"),
    "refreshPauseMinutes": _in_range("refreshPauseMinutes"),
    "refreshTimeoutSeconds": _in_range("refreshTimeoutSeconds"),
    "checkTimeoutSeconds": _in_range("checkTimeoutSeconds"),
    "asideTimeoutSeconds": _in_range("asideTimeoutSeconds"),
    "maxBackgroundRefreshes": _in_range("maxBackgroundRefreshes", whole=True),
    "embeddings": _switch,
    "preCommit": _choice("background", "refresh", "require", "off"),
    "longFileLines": _in_range("longFileLines", whole=True),
    "reportBrokenUses": _switch,
    "typeCheckers": _type_checkers,
    "typeCheckSeconds": _in_range("typeCheckSeconds"),
    "engines": _names,
    "engineCommand": _commands,
    "fallbackMaxMinutes": _in_range("fallbackMaxMinutes"),
    "cache.maxGigabytes": _number(0),
    "cache.remote": _address,
    "tools.block": _names,
    "tools.pass": _names,
    **{f"gates.{key}": _choice("off", "advise", "block") for key in GATES},
}
