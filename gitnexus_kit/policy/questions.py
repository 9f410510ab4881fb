"""Classes a graph tool, and finds the symbols and files that its arguments name."""

from __future__ import annotations

from typing import Any

from gitnexus_kit.model import GraphCall, ToolClass
from gitnexus_kit.settings import Settings

_MOST_TEXT = 20_000
_MOST_NAMES = 200
_MOST_DEPTH = 32


def graph_call(engine: str, tool: str, arguments: dict[str, Any], settings: Settings) -> GraphCall:
    entry = settings.catalog[engine]["tools"].get(tool, {})

    def values(role: str) -> list[str]:
        return [text for name in entry.get(role, ()) for text in _strings(arguments.get(name))]

    symbols: list[str] = []
    words: list[str] = []
    targets: list[str] = []
    files = values("files")
    literals = [literal for statement in values("statements") for literal in _literals(statement)]
    for value in (*values("symbols"), *values("ids"), *literals):
        # An id such as Function:src/a.py:alpha is about its symbol, not about the whole file.
        name = value.rpartition(":")[2] if "/" in value or value.count(":") > 1 else value
        if _is_file(name, engine, settings):
            files.append(name)
        else:
            targets.append(_own_name(name))
            symbols += _identifiers(value if "::" in value and "/" not in value else name)
    for text in values("text"):
        tokens = [token.strip("\"'`,;:?!()[].") for token in text.split()]
        files += [token for token in tokens if _is_file(token, engine, settings)]
        names = [name for token in tokens if token not in files for name in _identifiers(token)]
        for name in names:
            (symbols if len(names) == 1 or _looks_like_code(name) else words).append(name)
    return GraphCall(
        engine=engine,
        tool=tool,
        tool_class=_tool_class(tool, entry, settings),
        arguments=arguments,
        symbols=_unique(symbols),
        targets=_unique(targets),
        files=_unique(files),
        words=_unique(words),
        writes=_writes(entry, arguments),
        **_scope(entry, arguments),
    )


def _scope(entry: dict[str, Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """How far the answer reaches. A value that is not understood counts as the widest."""

    def given(role: str) -> Any:
        return next((arguments[name] for name in entry.get(role, ()) if name in arguments), None)

    depth = str(given("depth") or entry.get("usualDepth", 3))
    directions = {"upstream": (True,), "downstream": (False,)}
    return {
        "shape": entry.get("shape", ""),
        "directions": directions.get(
            str(given("direction") or entry.get("usually")), (True, False)
        ),
        "depth": min(int(depth), _MOST_DEPTH)
        if depth.isdecimal() and depth[2:] == ""
        else _MOST_DEPTH,
        "with_tests": "tests" not in entry or given("tests") not in (None, False, "false"),
        "with_code": given("code") not in (None, False, "false"),
    }


def _writes(entry: dict[str, Any], arguments: dict[str, Any]) -> bool:
    if "dryRunDefault" not in entry:
        return False
    asked = arguments.get("dry_run")
    return not entry["dryRunDefault"] if asked is None else asked not in (True, "true")


def _tool_class(tool: str, entry: dict[str, Any], settings: Settings) -> ToolClass:
    listed: ToolClass = entry.get("class", "query")
    if listed == "housekeeping" or tool in settings.catalog["kitTools"]:
        return "housekeeping"
    if tool in settings.tools["block"]:
        return "query"
    return "other" if tool in settings.tools["pass"] else listed


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    items = value if isinstance(value, list) else [value]
    return [item[:_MOST_TEXT].replace("\0", "") for item in items if isinstance(item, str)]


def _literals(statement: str) -> list[str]:
    """The quoted parts of a query language's statement: the rest is its own vocabulary."""
    return statement.replace('"', "'").split("'")[1::2]


def _identifiers(text: str) -> list[str]:
    spaced = "".join(char if char.isalnum() or char == "_" else " " for char in text)
    return [name for name in spaced.split() if not name.isdigit()]


def _own_name(written: str) -> str:
    """`$ref` in `Schema.$ref()`, and `add` in the id `List.add#2`."""
    name = written.partition("(")[0].replace("::", ".").strip().rpartition(".")[2]
    start, _, rest = name[1:].partition("#")
    return (name[:1] + start if rest[:1].isdigit() else name.rpartition("#")[2] if rest else name)[
        :300
    ]


def _is_file(text: str, engine: str, settings: Settings) -> bool:
    stem, _, extension = text.rpartition(".")
    # `Parser.c` may be a member, so a short bare name must look like a file's.
    plausible = "/" in stem or "\\" in stem or len(extension) > 1 or stem.islower()
    return bool(stem) and plausible and extension in settings.source_kinds(engine)


def _looks_like_code(name: str) -> bool:
    return "_" in name or (not name.isupper() and name[1:] != name[1:].lower())


def _unique(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))[:_MOST_NAMES]
