"""Which files an import names. Told from paths alone, so one rule serves every language."""

from __future__ import annotations

from gitnexus_kit.symbols.languages import language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_FOLDER_FILES = ("__init__", "index", "mod", "lib")  # an import of the folder means this file
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c", "kotlin": "java"}
_FOLDER_IS_MODULE = ("go", "java", "csharp", "swift")
_PATHS_AS_WRITTEN = ("javascript", "go", "c", "ruby")
_ROOT_WORDS = ("", ".", "..", "@", "~", "crate", "self", "super")


def family_of(path: str) -> str:
    """Files of one family can use each other's names."""
    language = language_of(path) or ""
    return _FAMILIES.get(language, language)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def shares_names_with_folder(path: str) -> bool:
    return family_of(path) in _FOLDER_IS_MODULE


def same_package(one: str, other: str) -> bool:
    """Maven keeps one package's tests and code in two trees."""
    folders = [folder_of(path).replace("src/test/", "src/main/") for path in (one, other)]
    return folders[0] == folders[1]


def joined(importer: str, module: str, name: str) -> str:
    """The module that `name` would be, where an import can name one that way."""
    separator = {"python": ".", "java": ".", "rust": "::", "php": "\\"}.get(family_of(importer))
    if not name or not separator:
        return module
    return module + separator * (not module.endswith(separator)) + name


def is_library(importer: str, module: str) -> bool:
    """Ask only about a module for which no file was found. An alias may hide a file's path."""
    return family_of(importer) != "javascript" or not module.startswith((".", "@/", "~", "#"))


def may_alias(module: str, path: str) -> bool:
    """A tsconfig may make `@lib/money` libs/money.ts, and a workspace `@acme/ui` packages/ui/."""
    return family_of(path) == "javascript" and module.rpartition("/")[2] in _parts(path)


def passes_names_on(path: str) -> bool:
    return _parts(path)[-1] in _FOLDER_FILES


def module_words(path: str) -> set[str]:
    """What an import of this file can end in. It is empty for the repository's own folder."""
    *folders, stem = _parts(path)
    return {stem, folders[-1] if folders else ""}


def imported_files(
    importer: str, module: str, files_named: Callable[[str], Iterable[str]]
) -> list[str]:
    """Empty for a library. `files_named` gives the files with one of their `module_words`."""
    family = family_of(importer)
    wanted, is_relative = _wanted(importer, module, family)
    last = wanted[-1] if wanted else ""
    scores: dict[str, tuple[int, bool, int]] = {}
    for path in files_named(last):
        if path == importer or family_of(path) != family:
            continue
        parts = _parts(path)
        spellings = [] if family == "go" else [parts]
        if parts[-1] in _FOLDER_FILES or family in _FOLDER_IS_MODULE:
            spellings.append(parts[:-1])
        for spelling in spellings:
            shared = _shared_start(spelling[::-1], wanted[::-1])
            is_whole = shared in (len(wanted), len(spelling)) or shared > 1
            if spelling == wanted if is_relative else shared and is_whole:
                near = 0 if family == "go" else _shared_start(parts, _parts(importer))
                scores.setdefault(path, (shared, spelling is parts, near))
    if family == "go":
        return _go_package(wanted, scores, files_named)
    if family == "javascript" and not is_relative and len(wanted) == 1 and module == last:
        return []  # a bare word is a package, whatever the files are called
    best = max(scores.values(), default=None)
    return [path for path, score in scores.items() if score == best]


def _go_package(
    wanted: list[str],
    scores: dict[str, tuple[int, bool, int]],
    files_named: Callable[[str], Iterable[str]],
) -> list[str]:
    """The module's own name is in go.mod, so its top folder may be what any address means."""
    if not wanted or ("." not in wanted[0] and len(wanted) == 1):
        return []
    whole = {p: score for p, score in scores.items() if score[0] == p.count("/") < len(wanted)}
    best = max(whole.values(), default=None)
    found = [path for path, score in whole.items() if score == best]
    if not found and "." in wanted[0]:
        package = wanted[-2] if wanted[-1].removeprefix("v").isdigit() else wanted[-1]
        top = [path for path in files_named("") if path.endswith(".go")]
        found = top if any(path.startswith(package) for path in top) or len(wanted) < 5 else []
    return [path for path in found if not path.endswith("_test.go")]


def _wanted(importer: str, module: str, family: str) -> tuple[list[str], bool]:
    if family == "python" and module.startswith("."):
        rest = module.lstrip(".")
        module = "./" + "../" * (len(module) - len(rest) - 1) + rest.replace(".", "/")
    elif family not in _PATHS_AS_WRITTEN and "/" not in module:
        module = module.replace("::", "/").replace("\\", "/").replace(".", "/")
    words = _parts(module) if language_of(module) and family != "go" else module.split("/")
    if words[0] not in (".", ".."):
        return [word for word in words if word not in _ROOT_WORDS], False
    parts = importer.split("/")[:-1]
    for word in words:
        if word == "..":
            parts = parts[:-1]
        elif word not in ("", "."):
            parts.append(word)
    return parts, True


def _parts(path: str) -> list[str]:
    *folders, name = path.split("/")
    return [*folders, (name.rpartition(".")[0] or name).removesuffix(".d")]


def _shared_start(one: list[str], other: list[str]) -> int:
    unequal = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))
