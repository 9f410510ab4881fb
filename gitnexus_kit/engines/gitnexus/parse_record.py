"""Finds the files that GitNexus parsed in one version and hashed in another.

It parses files in groups, and names each group's results after the paths and the digests of the
text that it parsed. The digests in its metadata are taken later. Where those do not give the
group's name again, one of its files was saved in between.
"""

from __future__ import annotations

import hashlib
import os
import posixpath
from typing import Any

from gitnexus_kit import text
from gitnexus_kit.engines.gitnexus import metadata
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files

_RESULTS = "parsedfile-cache"
_BUCKETS = 128  # a group holds the files of one language whose paths hash to one bucket
_LONGEST_PARSE_SECONDS = 600  # from reading a group's files to storing its results
_EMPTY = hashlib.sha256().hexdigest()


def path_in(index_folder: str) -> str:
    return os.path.join(index_folder, _RESULTS, "index.json")


def edited_during_run(repo: Repo, index_folder: str, digests: dict[str, str]) -> set[str]:
    fields = metadata.load_or_nothing(index_folder)
    keys = {str(key) for key in metadata.field(fields, list, "cacheKeys") or ()}
    if not keys:
        return set()
    groups = _groups(index_folder, keys)
    listed = set().union(*groups.values())
    edited: set[str] = set()
    # A file that yields nothing, such as an empty one, counts for the name but is not listed.
    unlisted: dict[tuple[str, int], list[str]] = {}
    for path in digests.keys() - listed:
        unlisted.setdefault(_place_of(path), []).append(path)
        if digests[path] != _EMPTY and _key_of(fields, {path: _EMPTY}) in keys:
            edited.add(path)  # it was read while an editor had emptied it
    for key, paths in groups.items():
        if _key_of(fields, {path: digests.get(path, "") for path in paths}) == key:
            continue
        members = set(paths)
        for path in paths:
            members.update(unlisted.get(_place_of(path), ()))
        as_text = {path: _digest_as_text(repo, path, digests.get(path, "")) for path in members}
        if _key_of(fields, as_text) != key:
            parsed_at = files.modified_at(os.path.join(index_folder, _RESULTS, key))
            earliest = parsed_at - _LONGEST_PARSE_SECONDS
            edited.update(path for path in members if _changed_since(repo.path(path), earliest))
    return edited


def _groups(index_folder: str, keys: set[str]) -> dict[str, list[str]]:
    """The paths in each group of this index. The file also lists those of other branches."""
    entries = metadata.field(files.read_json(path_in(index_folder)), dict, "entries") or {}
    groups = {}
    for key in keys & entries.keys():
        if key.isalnum() and isinstance(entries[key], list):
            groups[key] = [path for path in entries[key] if _is_inside_checkout(path)]
    return groups


def _is_inside_checkout(path: object) -> bool:
    if not isinstance(path, str) or "\0" in path:
        return False
    return not os.path.isabs(path) and ".." not in path.split("/")


def _place_of(path: str) -> tuple[str, int]:
    """The extension and the bucket, which together decide a file's group."""
    _, extension = posixpath.splitext(path)
    return extension, int(_sha256(path), 16) % _BUCKETS


def _key_of(fields: dict[str, Any], digests: dict[str, str]) -> str:
    lines = [f"{path}:{digests[path]}" for path in sorted(digests)]
    if most_lines := metadata.field(fields, int, "pdg", "maxFunctionLines"):
        lines.insert(0, f"pdg:5;maxFn={most_lines}")
    return _sha256("\n".join(lines))


def _digest_as_text(repo: Repo, path: str, indexed_digest: str) -> str:
    """The parser's digest is of the decoded text, which differs for a file that is not UTF-8."""
    content = text.read_source(repo.path(path)) or b""
    if hashlib.sha256(content).hexdigest() != indexed_digest:
        return indexed_digest
    return _sha256(content.decode(errors="replace"))


def _sha256(content: str) -> str:
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def _changed_since(path: str, moment: float) -> bool:
    try:
        status = os.stat(path)
    except OSError:
        return True
    return max(status.st_mtime, status.st_ctime) > moment
