"""The files that tell a checker how a project is laid out. It always takes them from the disk."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from gitnexus_kit import documents
from gitnexus_kit.analysis.project import decoded, name_of
from gitnexus_kit.git.trees import Content

_NAMES = {
    "python": r"pyproject\.toml|ty\.toml|pyrightconfig\.json|pyrefly\.toml",
    "javascript": r"package\.json|[tj]sconfig.*\.json",
    "go": r"go\.(mod|work|sum)",
    "rust": r"Cargo\.(toml|lock)",
    "jvm": r"pom\.xml|.*\.gradle(\.kts)?",
    "c": r"compile_commands\.json|compile_flags\.txt|\.clangd",
    "csharp": r".*\.(csproj|sln|props)",
    "ruby": r"Gemfile(\.lock)?",
    "php": r"composer\.(json|lock)",
    "swift": r"Package\.(swift|resolved)",
}
# Where only some keys bear on imports, a new version number or script makes no difference.
_PYPROJECT_KEYS = "project.name project.requires-python tool.ty tool.pyright tool.pyrefly"
_PACKAGE_KEYS = "name type main types typings exports imports typesVersions"
_TSCONFIG_KEYS = "compilerOptions extends references include exclude"


def is_settings_file(family: str, name: str) -> bool:
    return _pattern(family).fullmatch(name) is not None


def may_steer(family: str, path: str) -> bool:
    """A tsconfig can extend any JSON file."""
    is_json = family == "javascript" and path.endswith(".json")
    return is_json or is_settings_file(family, name_of(path))


def steer_alike(path: str, first: Content | None, second: Content | None) -> bool:
    """Whether imports lead to the same files with either version of this file."""
    name = name_of(path)
    if first == second or name.endswith((".lock", ".sum", ".resolved")):  # only about libraries
        return True
    if name == "pyproject.toml":
        keys = _PYPROJECT_KEYS
    elif name == "package.json":
        keys = _PACKAGE_KEYS
    elif is_settings_file("javascript", name):
        keys = f"{_TSCONFIG_KEYS} files"
        if first is None or second is None:  # even an empty one starts a project
            return False
    elif name.endswith(".json") and not any(is_settings_file(each, name) for each in _NAMES):
        keys = _TSCONFIG_KEYS
    else:
        return False
    return _values(path, first, keys) == _values(path, second, keys)


def _values(path: str, content: Content | None, keys: str) -> list[Any]:
    try:
        document = documents.parse(path, decoded(content))
    except ValueError:
        document = {}
    return [documents.value_at(document, *key.split(".")) for key in keys.split()]


@cache
def _pattern(family: str) -> re.Pattern[str]:
    return re.compile(_NAMES[family])
