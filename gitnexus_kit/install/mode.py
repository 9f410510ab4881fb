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
    if os.environ.get(f"{VARIABLE_PREFIX}MODE"):
        return True
    files = [user_settings_file()]
    if repo:
        files += [repo.path(COMMITTED_FILE), layout.CLONE_SETTINGS.of(repo)]
    for file in files:
        for path, content in _layer(file).items():
            try:
                if isinstance(content, str) or _states_mode(path, content):
                    return True
            except KitError:
                return True
    return False


def store(space: Workspace, mode: str) -> None:
    """For the team under `--shared`, else for this clone, whose file outranks the team's."""
    clone = _as_spelt(layout.CLONE_SETTINGS.of(space.repo))
    clone_overrules = _states_mode(clone, space.draft.read(clone) or b"")
    if space.record.shared:
        store_in(space, space.repo.path(COMMITTED_FILE), "mode", mode)
    if clone_overrules or not space.record.shared:
        store_in(space, clone, "mode", mode)


def store_in(space: Workspace, path: str, key: str, value: str) -> None:
    path = _as_spelt(path)
    before = space.draft.read(path)
    starter = fragments.template("config", "starter.yaml")
    source = starter if before is None else yaml_nodes.decode(path, before)
    after = text.encoded_like(before or b"", _with_value(path, source, key, value))
    touched = space.record.files.get(path)
    is_ours = before is None or (touched and touched.written == digest(before))
    if space.write(path, after) and is_ours:
        space.record.files[path] = Touched(None, digest(after), whole=True)


def _as_spelt(file: str) -> str:
    """The file under the name that it has on disk, which may end in .yml."""
    return next(iter(_layer(file)), file)


def _layer(file: str) -> dict[str, bytes | str]:
    return read_layer(*os.path.split(file))


def _states_mode(path: str, content: bytes) -> bool:
    return bool(_value_nodes(path, yaml_nodes.decode(path, content), "mode"))


def _value_nodes(path: str, source: str, key: str) -> list[yaml.Node]:
    root = yaml_nodes.compose(path, source)
    if root is None:
        return []
    if not isinstance(root, yaml.MappingNode):
        raise KitError(f"{path} must hold `key: value` lines")
    return [value for name, value in root.value if text.squash(str(name.value)) == key]


def _with_value(path: str, source: str, key: str, value: str) -> str:
    if stated := _value_nodes(path, source, key):
        for node in reversed(stated):
            start, end = node.start_mark.index, node.end_mark.index
            gap = " " if start == end else ""  # a key without a value ends at its colon
            source = source[:start] + gap + value + source[end:]
        return source
    root, newline = yaml_nodes.compose(path, source), newline_of(source)
    line, commented_out = f"{key}: {value}", re.compile(rf"(?m)^# {key}: \w+")
    if isinstance(root, yaml.MappingNode) and root.flow_style:
        at = root.start_mark.index + 1
        pair = json.dumps({key: yaml.safe_load(value)})[1:-1]
        comma = ", " if root.value else ""
        return f"{source[:at]}{pair}{comma}{source[at:]}"
    if root and root.start_mark.column == 0 and commented_out.search(source):
        return commented_out.sub(line, source, count=1)
    if root is None:
        if source and not source.endswith("\n"):
            source += newline
        return f"{source}{line}{newline}"
    at, indent = root.start_mark.index, " " * root.start_mark.column
    return f"{source[:at]}{line}{newline}{indent}{source[at:]}"
