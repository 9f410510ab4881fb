"""Whether a search runs across source, and which files it reaches. Paths are relative."""

from __future__ import annotations

from fnmatch import fnmatchcase

# Ripgrep's names for file types, where they differ from the usual extension.
_TYPE_NAMES = {
    "python": "py",
    "rust": "rs",
    "ruby": "rb",
    "typescript": "ts",
    "javascript": "js",
    "csharp": "cs",
    "kotlin": "kt",
    "elixir": "ex",
    "clojure": "clj",
}
_PROSE_FOLDERS = ("doc", "docs", "documentation")
_MOST_GLOBS = 50


def spelled_out(globs: tuple[str, ...]) -> list[str]:
    """With one glob for each choice in braces, and file types as extensions."""
    plain = []
    for glob in globs[:_MOST_GLOBS]:
        before, _, rest = glob.partition("{")
        choices, _, after = rest.partition("}")
        for choice in choices.split(","):
            stem, dot, kind = (before + choice + after).rpartition(".")
            plain.append(stem + dot + (_TYPE_NAMES.get(kind, kind) if dot else kind))
    return plain


def asks_beyond_source(places: list[str], globs: list[str], kinds: frozenset[str]) -> bool:
    """Whether it names any file, file type or folder that is not source."""
    wildcards = [place for place in places if "*" in place]
    for glob in [*wildcards, *(glob for glob in globs if not glob.startswith("!"))]:
        _, dot, kind = glob.rpartition("/")[2].rpartition(".")
        if dot and kind != "*" and kind.lower() not in kinds:
            return True
    named = [*places, *globs]
    return any(name.partition("/")[0].lower() in _PROSE_FOLDERS for name in named)


def reaches(path: str, places: list[str], globs: list[str]) -> bool:
    wanted = [glob for glob in globs if not glob.startswith("!")]
    return (
        any(_lies_in(path, place) for place in places)
        and (not wanted or any("*" in glob and _matches(path, glob) for glob in wanted))
        and not any(_matches(path, glob[1:]) for glob in globs if glob.startswith("!"))
    )


def _lies_in(path: str, place: str) -> bool:
    if "*" in place:
        return _matches(path, place)
    return not place or path.startswith(f"{place}/")


def _matches(path: str, glob: str) -> bool:
    """At any depth, and a folder stands for all that is in it."""
    glob = glob.removeprefix("./").replace("**/", "*").strip("/")
    return fnmatchcase(f"/{path}/", f"*/{glob}/*")
