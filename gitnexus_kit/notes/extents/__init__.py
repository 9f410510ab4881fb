"""Finds the definitions in a source file from its text alone, since an index may be stale."""

from __future__ import annotations

from gitnexus_kit.model import KitError
from gitnexus_kit.notes.extents import python, scanner

_EXTENSIONS = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "c": "c h cc cpp cxx hh hpp hxx cu java cs dart groovy",
    "go": "go",
    "rust": "rs",
    "kotlin": "kt kts scala swift",
    "php": "php phtml",
    "ruby": "rb rake gemspec cr",
    "elixir": "ex exs",
    "lua": "lua",
}


def language_of(path: str) -> str | None:
    extension = path.rpartition(".")[2].lower()
    return next((name for name, known in _EXTENSIONS.items() if extension in known.split()), None)


def texts(path: str, source: str) -> dict[str, str]:
    """The code of each qualified name. Definitions that share a name count as one."""
    language = language_of(path)
    if language is None:
        raise KitError("symbols cannot be found in this kind of file")
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    found = None
    if language == "python":
        found = python.extents(source)
    if found is None:
        found = scanner.extents(language, source)
    lines = source.split("\n")
    parts: dict[str, list[str]] = {}
    for name, start, end in found:
        parts.setdefault(name, []).extend(lines[start:end])
    return {name: "\n".join(some) for name, some in parts.items()}
