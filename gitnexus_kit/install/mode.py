"""Stores the mode that `init` was given, changing nothing else in the settings."""

from __future__ import annotations

import os
import re

import yaml

from gitnexus_kit import text
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments
from gitnexus_kit.install.editors.encoding import newline_of
from gitnexus_kit.install.record import Touched, digest
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import yaml_nodes
from gitnexus_kit.settings.cache import COMMITTED_FILE, read_layer, user_file
from gitnexus_kit.settings.values import VARIABLE_PREFIX
from gitnexus_kit.state import layout


def is_stated(repo: Repo | None) -> bool:
    """Also true for a file that cannot be read, which may state one."""
    files = (*(_files(repo) if repo else ()), user_file())
    sources = {path: data for file in files for path, data in _layer(file).items()}
    try:
        stated = (
            isinstance(d, str) or _values(p, yaml_nodes.decode(p, d)) for p, d in sources.items()
        )
        return bool(os.environ.get(f"{VARIABLE_PREFIX}MODE")) or any(stated)
    except KitError:
        return True


def store(space: Workspace, mode: str) -> None:
    """For the team under `--shared`, else for this clone, whose file outranks the team's."""
    committed, clone = (next(iter(_layer(file)), file) for file in _files(space.repo))
    overrules = _values(clone, yaml_nodes.decode(clone, space.draft.read(clone) or b""))
    for path in [committed] * space.record.shared + [clone] * bool(
        overrules or not space.record.shared
    ):
        store_in(space, path, mode)


def store_in(space: Workspace, path: str, mode: str) -> None:
    path = next(iter(_layer(path)), path)
    before = space.draft.read(path)
    starter = fragments.template("config", "starter.yaml")
    source = starter if before is None else yaml_nodes.decode(path, before)
    after = text.encoded_like(before or b"", _with_mode(path, source, mode))
    touched = space.record.files.get(path)
    is_ours = before is None or (touched and touched.written == digest(before))
    if space.write(path, after) and is_ours:
        space.record.files[path] = Touched(None, digest(after), whole=True)


def _files(repo: Repo) -> tuple[str, str]:
    return repo.path(COMMITTED_FILE), layout.CLONE_SETTINGS.of(repo)


def _layer(file: str) -> dict[str, bytes | str]:
    return read_layer(*os.path.split(file))


def _values(path: str, source: str) -> list[tuple[yaml.Node, yaml.Node]]:
    root = yaml_nodes.compose(path, source)
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise KitError(f"{path} must hold `key: value` lines")
    pairs = root.value if root else []
    return [(key, value) for key, value in pairs if text.squash(str(key.value)) == "mode"]


def _with_mode(path: str, source: str, mode: str) -> str:
    if found := _values(path, source):
        for _, value in reversed(found):
            start, end = value.start_mark.index, value.end_mark.index
            source = source[:start] + " " * (start == end) + mode + source[end:]
        return source
    root, newline = yaml_nodes.compose(path, source), newline_of(source)
    if isinstance(root, yaml.MappingNode) and root.flow_style:
        at = root.start_mark.index + 1
        return f'{source[:at]}"mode": "{mode}"{", " * bool(root.value)}{source[at:]}'
    if root and root.start_mark.column == 0 and re.search(r"(?m)^# mode: \w+", source):
        return re.sub(r"(?m)^# mode: \w+", f"mode: {mode}", source, count=1)
    if root is None:
        return f"{source}{newline * (source[-1:] not in ('', chr(10)))}mode: {mode}{newline}"
    at, indent = root.start_mark.index, " " * root.start_mark.column
    return f"{source[:at]}mode: {mode}{newline}{indent}{source[at:]}"
