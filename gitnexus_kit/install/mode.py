"""Stores the mode, or another key that `init` was given, changing nothing else in the settings."""

from __future__ import annotations

import json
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
from gitnexus_kit.resources import user_settings_file
from gitnexus_kit.settings import yaml_nodes
from gitnexus_kit.settings.cache import COMMITTED_FILE, read_layer
from gitnexus_kit.settings.values import VARIABLE_PREFIX
from gitnexus_kit.state import layout


def is_stated(repo: Repo | None) -> bool:
    """Also true for a file that cannot be read, which may state one."""
    files = (*(_files(repo) if repo else ()), user_settings_file())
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
        store_in(space, path, "mode", mode)


def store_in(space: Workspace, path: str, key: str, value: str) -> None:
    path = next(iter(_layer(path)), path)
    before = space.draft.read(path)
    starter = fragments.template("config", "starter.yaml")
    source = starter if before is None else yaml_nodes.decode(path, before)
    after = text.encoded_like(before or b"", _with_value(path, source, key, value))
    touched = space.record.files.get(path)
    is_ours = before is None or (touched and touched.written == digest(before))
    if space.write(path, after) and is_ours:
        space.record.files[path] = Touched(None, digest(after), whole=True)


def _files(repo: Repo) -> tuple[str, str]:
    return repo.path(COMMITTED_FILE), layout.CLONE_SETTINGS.of(repo)


def _layer(file: str) -> dict[str, bytes | str]:
    return read_layer(*os.path.split(file))


def _values(path: str, source: str, key: str = "mode") -> list[tuple[yaml.Node, yaml.Node]]:
    root = yaml_nodes.compose(path, source)
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise KitError(f"{path} must hold `key: value` lines")
    pairs = root.value if root else []
    return [(name, value) for name, value in pairs if text.squash(str(name.value)) == key]


def _with_value(path: str, source: str, key: str, value: str) -> str:
    if stated := _values(path, source, key):
        for _, node in reversed(stated):
            start, end = node.start_mark.index, node.end_mark.index
            source = source[:start] + " " * (start == end) + value + source[end:]
        return source
    root, newline = yaml_nodes.compose(path, source), newline_of(source)
    line, commented_out = f"{key}: {value}", re.compile(rf"(?m)^# {key}: \w+")
    if isinstance(root, yaml.MappingNode) and root.flow_style:
        at = root.start_mark.index + 1
        pair = json.dumps({key: yaml.safe_load(value)})[1:-1]
        return f"{source[:at]}{pair}{', ' * bool(root.value)}{source[at:]}"
    if root and root.start_mark.column == 0 and commented_out.search(source):
        return commented_out.sub(line, source, count=1)
    if root is None:
        return f"{source}{newline * (source[-1:] not in ('', chr(10)))}{line}{newline}"
    at, indent = root.start_mark.index, " " * root.start_mark.column
    return f"{source[:at]}{line}{newline}{indent}{source[at:]}"
