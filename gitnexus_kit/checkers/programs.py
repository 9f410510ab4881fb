"""Which program checks a language, and how it is started."""

import os
from typing import Any, NamedTuple

from gitnexus_kit import executables
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.checkers import go_checker, go_layout, python_layout, typescript
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.symbols.languages import LANGUAGES, language_of
from gitnexus_kit.text import quote

MOST_MEMORY_BYTES = 2 * 1024**3
BUILT_IN = ("python", "typescript")

# A language that the settings do not name goes with this one.
_GOES_WITH = {"tsx": "typescript", "javascript": "typescript", "c": "cpp"}
# The kit's own checkers get no other variable: with no PATH, they can start no program by name.
_KEPT_VARIABLES = (
    "HOME", "XDG_CACHE_HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP", "TMP",
)  # fmt: skip
# So that a program written in Go collects its garbage before it is ended for its size.
_GO_MEMORY_LIMIT = {"GOMEMLIMIT": str(MOST_MEMORY_BYTES * 3 // 4)}
# What keeps the usual toolchains from fetching what a branch asks for.
_OFFLINE: dict[str, str | None] = {
    **go_checker.OFFLINE,
    "CARGO_NET_OFFLINE": "true",
    "RUSTUP_AUTO_INSTALL": "0",
    "npm_config_offline": "true",
}


class Program(NamedTuple):
    name: str
    family: str  # of the languages that it reads
    argv: list[str]
    folder: str
    variables: dict[str, str]
    options: dict[str, Any]  # its `initializationOptions`
    sections: dict[str, Any]  # what it gets when it asks for its settings
    is_own: bool = True  # the kit's, not one that the user named
    reads_settings: bool = True  # the project's, from the disk; otherwise they are in `options`


def for_definitions(path: str, settings: Settings) -> str | None:
    """The key of `typeCheckers` that applies to a file. None if nothing is asked about it."""
    language = language_of(path)
    if language and language not in settings.type_checkers:
        language = _GOES_WITH.get(language, language)
    if language in settings.type_checkers:
        return language if settings.type_checkers[language] else None
    return language if language in BUILT_IN else None


def for_errors(path: str, settings: Settings) -> str | None:
    """Only the kit's own checkers are asked, since it must know what their errors mean."""
    if language_of(path) == "go":
        return None if settings.type_checkers.get("go") == [] else go_checker.NAME
    language = for_definitions(path, settings)
    return None if language in settings.type_checkers else language


def all_for(path: str, settings: Settings) -> set[str]:
    return set(filter(None, (for_definitions(path, settings), for_errors(path, settings))))


def find(language: str, root: str, settings: Settings, project: Project) -> Program:
    """Raises KitError, with a sentence that ends in its fix, if the program is not there."""
    if command := settings.type_checkers.get(language):
        return _users_own(language, command, root)
    if language == go_checker.NAME:
        return _go_types(root, project)
    return _ty(root, project) if language == "python" else _tsc(root)


def _ty(root: str, project: Project) -> Program:
    try:
        from ty import find_ty_bin  # its absence must not keep the kit from starting

        argv = [find_ty_bin(), "server"]
    except (ImportError, FileNotFoundError):
        raise KitError("ty is missing from the kit's environment; install the kit again") from None
    variables = _bare_variables()
    if environment := python_layout.environment(root):
        variables["VIRTUAL_ENV"] = environment
    layout = {
        "python-platform": "all",  # or it takes the code for other systems to be dead
        "extra-paths": python_layout.source_folders(root, project),
    }
    section = {"diagnosticMode": "openFilesOnly", "configuration": {"environment": layout}}
    options = {"untrustedWorkspace": True, "logLevel": "error", **section}
    return Program("ty", "python", argv, root, variables, options, {"ty": section})


def _tsc(root: str) -> Program:
    executable = typescript.find()
    if executable is None:
        raise KitError(f"TypeScript {typescript.VERSION} is not installed; run `gitnexus-kit init`")
    variables = {**_bare_variables(), **_GO_MEMORY_LIMIT}
    section = {
        "tsserver": {"automaticTypeAcquisition": {"enabled": False}},  # it would run npm
        "suggest": {"autoImports": False},
    }
    options = {"disablePushDiagnostics": True, "userPreferences": section}
    argv = [executable, "--lsp", "--stdio"]
    return Program("tsc", "javascript", argv, root, variables, options, {"js/ts": section})


def _go_types(root: str, project: Project) -> Program:
    built = go_checker.find()
    if built is None:
        raise KitError(
            "the checker for Go is not built; put Go on PATH and run `gitnexus-kit init`"
        )
    # Nearly all that it allocates stays in use, so to collect garbage often would be in vain.
    variables = {**_bare_variables(), **_GO_MEMORY_LIMIT, "GOGC": "300"}
    layout = go_layout.of(project, built.toolchain)
    argv = [built.executable]
    return Program(go_checker.NAME, "go", argv, root, variables, layout, {}, reads_settings=False)


def _bare_variables() -> dict[str, str]:
    return {
        "PATH": "",
        **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
    }


def _users_own(language: str, command: list[str], root: str) -> Program:
    # Both are slow to import, and the kit's own checkers do without them.
    from gitnexus_kit.engines import commands
    from gitnexus_kit.engines.indexer import Invocation

    executable = executables.which(command[0], root=root)
    if executable is None:
        raise KitError(
            f"{quote(command[0])} was not found, or git tracks it; "
            "give its full path in `typeCheckers`"
        )
    argv, variables = commands.launch(Invocation([executable, *command[1:]], env=_OFFLINE), root)
    return Program(
        name=os.path.splitext(os.path.basename(executable))[0],
        family=LANGUAGES[language].family,
        argv=argv,
        # In the checkout, `python -m` or `npx` would take the branch's code for the server.
        folder=os.path.abspath(os.sep),
        variables=variables,
        options={},
        sections={},
        is_own=False,
    )
