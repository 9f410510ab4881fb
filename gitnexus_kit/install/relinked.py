"""Finds the kit's entries in a file that took the place of one that it wrote.

The record lists real paths. A dotfile manager may copy a file and point its link at the copy.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

from gitnexus_kit.git import tracked_links
from gitnexus_kit.install import hook_entries, merging
from gitnexus_kit.install.record import Touched, digest
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.model import KitError


def adopt(space: Workspace, host_paths: Iterable[str]) -> None:
    """Records each such copy like its source, so that both are renewed and uninstalled."""
    direct = [path for path in host_paths if not tracked_links.find(space.repo.root, path)]
    in_use = set(map(os.path.realpath, direct))
    left_behind = [touched for path, touched in space.record.files.items() if path not in in_use]
    for path in sorted(in_use - space.record.files.keys()):
        data = space.draft.read(path)
        if data and not space.is_tracked(path) and (source := _source_of(path, data, left_behind)):
            space.record.files[path] = source


def _source_of(path: str, data: bytes, candidates: list[Touched]) -> Touched | None:
    for touched in candidates:
        if touched.written == digest(data):
            return touched
    merged = [touched for touched in candidates if not touched.whole]
    for touched in merged:
        if _holds_a_value(path, data, touched):
            return touched
    if merged and _holds_hooks(path, data):
        return Touched(original=b"{}", written="")  # hooks are known by their command
    return None


def _holds_a_value(path: str, data: bytes, touched: Touched) -> bool:
    with suppress(KitError):  # a file of another format is no copy
        document = merging.read(path, data, touched.toml)
        for keys, value in touched.values.items():
            if value and merging.value_at(document, keys) == value:
                return True
    return False


def _holds_hooks(path: str, data: bytes) -> bool:
    with suppress(KitError):
        return bool(hook_entries.ours(merging.read(path, data)))
    return False
