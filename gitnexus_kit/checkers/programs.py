"""Which program checks a language, and how it is started."""

import os
from typing import Any, NamedTuple

from gitnexus_kit import executables
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.checkers import python_layout, typescript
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
# What keeps the usual toolchains from fetching what a branch asks for.
_OFFLINE: dict[str, str | None] = {
    "GOPROXY": "off",
    "GONOPROXY": "none",
    "GOSUMDB": "off",
    "GOTOOLCHAIN": "local",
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


def language_for(path: str, settings: Settings) -> str | None:
    """The key of `typeCheckers` that applies to a file. None if nothing checks it."""
    language = language_of(path)
    if language and language not in settings.type_checkers:
        language = _GOES_WITH.get(language, language)
    if language in settings.type_checkers:
        return language if settings.type_checkers[language] else None
    return language if language in BUILT_IN else None


def gives_errors(language: str, settings: Settings) -> bool:
    """The kit must know what a checker's errors mean. It does for its own, and for gopls."""
    command = settings.type_checkers.get(language)
    return not command or (language, _name_of(command[0])) == ("go", "gopls")


def _name_of(executable: str) -> str:
    return os.path.splitext(os.path.basename(executable))[0]


def find(language: str, root: str, settings: Settings, project: Project) -> Program:
    """Raises KitError, with a sentence that ends in its fix, if the program is not there."""
    if command := settings.type_checkers.get(language):
        return _users_own(language, command, root)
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
    # So that it collects its garbage before it is ended for its size.
    variables = {**_bare_variables(), "GOMEMLIMIT": str(MOST_MEMORY_BYTES * 3 // 4)}
    section = {
        "tsserver": {"automaticTypeAcquisition": {"enabled": False}},  # it would run npm
        "suggest": {"autoImports": False},
    }
    options = {"disablePushDiagnostics": True, "userPreferences": section}
    argv = [executable, "--lsp", "--stdio"]
    return Program("tsc", "javascript", argv, root, variables, options, {"js/ts": section})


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
        name=_name_of(executable),
        family=LANGUAGES[language].family,
        argv=argv,
        # In the checkout, `python -m` or `npx` would take the branch's code for the server.
        folder=os.path.abspath(os.sep),
        variables=variables,
        options={},
        sections={},
        is_own=False,
    )
