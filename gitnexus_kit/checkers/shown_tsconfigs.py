"""A project's tsconfig files, rewritten so that the kit's TypeScript reads them as its own does.

The server is shown these texts in place of the disk's. Nothing is written.
"""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gitnexus_kit import documents
from gitnexus_kit.analysis.project import Project, decoded, folder_of, join, upwards
from gitnexus_kit.analysis.rules.npm_packages import Packages
from gitnexus_kit.analysis.rules.tsconfig import Aliases, Configs, texts_in
from gitnexus_kit.checkers import version
from gitnexus_kit.symbols.languages import is_typescript

_CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")
_FIRST_WITH_NEW_DEFAULTS = 6
_OLD_DEFAULTS = {"strict": False, "types": ["*"], "noUncheckedSideEffectImports": False}
# No `include` reaches into this folder.
_OLD_DEFAULTS_FILE = "node_modules/.gitnexus-kit/old-defaults.json"
_FOR_LEFT_OUT_FILES = "tsconfig.gitnexus-kit.json"
_MAJOR_VERSION = re.compile(r"[\^~=v ]*(\d+)")


def for_files(root: str, project: Project, paths: Iterable[str]) -> dict[str, str]:
    """By absolute path: the texts of the configs that apply to these files."""
    files_by_config = defaultdict(list)
    for path in sorted(paths):
        if nearest := _nearest_config(project, path):
            files_by_config[nearest].append(path)
    if not files_by_config:
        return {}
    shown = _for_left_out_files(root, files_by_config)
    shown[_absolute(root, _OLD_DEFAULTS_FILE)] = {"compilerOptions": _OLD_DEFAULTS}
    configs = Configs(project, Packages(project).path_in)
    for nearest in files_by_config:
        aliases = configs.aliases_in(folder_of(nearest))
        has_old_defaults = _has_old_defaults(root, folder_of(nearest))
        for path in _with_references_beside(project, nearest):
            if not project.is_damaged(path):
                config = _without_base_url(root, project.document(path) or {}, aliases)
                if has_old_defaults:
                    bases = [_absolute(root, _OLD_DEFAULTS_FILE), *texts_in(config.get("extends"))]
                    config = {**config, "extends": bases}
                shown[_absolute(root, path)] = config
    return {path: json.dumps(config) for path, config in shown.items()}


def _nearest_config(project: Project, path: str) -> str | None:
    for folder in upwards(folder_of(path)):
        for name in _CONFIG_NAMES:
            if project.document(join(folder, name)) is not None:
                return join(folder, name)
    return None


def _with_references_beside(project: Project, config: str) -> list[str]:
    """Project templates leave tsconfig.json empty, and refer to tsconfig.app.json."""
    paths, folder = [config], folder_of(config)
    references = documents.value_at(project.document(config), "references")
    for reference in references if isinstance(references, list) else ():
        path = join(folder, documents.text_at(reference, "path"))
        if path.endswith(".json") and folder_of(path) == folder and project.document(path):
            paths.append(path)
    return paths


def _without_base_url(root: str, config: dict[str, Any], aliases: Aliases) -> dict[str, Any]:
    """TypeScript 7 ignores `baseUrl`, and `paths` can say the same."""
    if aliases.base_url is None:
        return config
    paths = {}
    for pattern in [*(aliases.paths or ()), "*"]:
        paths[pattern] = [_absolute(root, target) for target in aliases.targets(pattern)]
    options = {**documents.table_at(config, "compilerOptions"), "paths": paths}
    return {**config, "compilerOptions": options}


def _for_left_out_files(root: str, files_by_config: dict[str, list[str]]) -> dict[str, Any]:
    """A file that no config includes, as tests often are, would be checked with `strict` and
    without aliases. For such a file the server searches upwards, and so comes to these.
    """
    shown: dict[str, Any] = {}
    for config, paths in files_by_config.items():
        typed = [path for path in paths if is_typescript(path)]
        shown[_absolute(root, join(folder_of(config), _FOR_LEFT_OUT_FILES))] = {
            "extends": _absolute(root, config),
            "compilerOptions": {"composite": False},  # or each import would have to be listed
            "files": [_absolute(root, path) for path in typed],
            "include": [],
        }
    references = [{"path": path} for path in shown]
    shown[_absolute(root, "../tsconfig.json")] = {"files": [], "references": references}
    return shown


def _has_old_defaults(root: str, start: str) -> bool:
    """Also if nothing tells the version, since the old defaults refuse less."""
    for folder in upwards(start):
        installed = _manifest(root, join(folder, "node_modules/typescript"))
        manifest = _manifest(root, folder)
        for written in (
            documents.text_at(installed, "version"),
            documents.text_at(manifest, "devDependencies", "typescript"),
            documents.text_at(manifest, "dependencies", "typescript"),
        ):
            if major := _MAJOR_VERSION.match(written):
                return int(major[1]) < _FIRST_WITH_NEW_DEFAULTS
    return True


def _manifest(root: str, folder: str) -> Any:
    """From the disk, so that both sides of a change are checked alike."""
    path = join(folder, "package.json")
    try:
        return documents.parse(path, decoded(version.on_disk(root, path)))
    except ValueError:
        return None


def _absolute(root: str, path: str) -> str:
    return Path(os.path.normpath(os.path.join(root, path))).as_posix()
