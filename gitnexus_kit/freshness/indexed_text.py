"""A drifting file's text as the index saw it: from git, or from a copy kept while it was dirty."""

from __future__ import annotations

import os
import zlib

from gitnexus_kit import text
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import by_checkout, is_commit_id
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, layout

_MOST_KEPT_FILES = 2000
_NOT_IN_GIT = b"-"
_SPARED = "spared"  # lists the copies that outlive the next index


def fetch(
    stat_cache: StatCache, digests: dict[str, str], commit: str | None = None
) -> dict[str, bytes | None]:
    """By path, the content with that digest; None where it cannot be had."""
    stored = {path: files.read(_path(stat_cache, digest)) for path, digest in digests.items()}
    texts = {path: _expand(data) for path, data in stored.items()}
    unsought = [path for path in digests if texts[path] is None and stored[path] != _NOT_IN_GIT]
    if unsought:
        texts.update(_from_git(stat_cache, {path: digests[path] for path in unsought}, commit))
        for path in unsought:
            content = texts[path]
            packed = _NOT_IN_GIT if content is None else zlib.compress(content, 1)
            files.try_write(_path(stat_cache, digests[path]), packed)
    return texts


def keep_uncommitted(stat_cache: StatCache, digests: dict[str, str]) -> None:
    """Copies the indexed files that git has no copy of, and drops copies no longer indexed."""
    marker = _path(stat_cache, "stamp")
    if files.read(marker) == stat_cache.info.stamp.encode():
        return
    wanted = {_name(digest) for digest in digests.values()} if os.path.exists(marker) else set()
    wanted.update(files.read(_path(stat_cache, _SPARED)).decode(errors="replace").split())
    for name in files.names_in(os.path.dirname(marker)):
        if name not in wanted:
            files.remove(os.path.join(os.path.dirname(marker), name))
    dirty = [
        path for path in commands.status(stat_cache.repo.root) if stat_cache.indexed_digest(path)
    ]
    for path in dirty[:_MOST_KEPT_FILES]:
        content = _content(stat_cache.repo.path(path))
        if content is not None and stat_cache.digest_of(content) == digests[path]:
            files.try_write(_path(stat_cache, digests[path]), zlib.compress(content, 1))
    files.try_write(marker, stat_cache.info.stamp.encode())


def keep_through_run(stat_cache: StatCache) -> None:
    """Both versions of each drifting file, so that answers are corrected until a refresh shows."""
    differences = stat_cache.all_differences()
    indexed = {path: digest for path, (digest, _) in differences.items() if digest}
    fetch(stat_cache, indexed)
    spared = set(map(_name, indexed.values()))
    for path, (_, digest) in differences.items():
        content = _content(stat_cache.repo.path(path)) if digest else None
        if digest and content is not None and stat_cache.digest_of(content) == digest:
            files.try_write(_path(stat_cache, digest), zlib.compress(content, 1))
            spared.add(_name(digest))
    files.try_write(_path(stat_cache, _SPARED), " ".join(spared).encode())


def _content(path: str) -> bytes | None:
    try:
        return text.read_source(path)
    except (OSError, KitError):
        return None  # the check names such a file


def _name(digest: str) -> str:
    # A digest comes from another program's file, so it is not used as a path unchecked.
    return digest if digest.isalnum() else files.short_key(digest)


def _path(stat_cache: StatCache, digest: str) -> str:
    return layout.INDEXED_TEXT.of(stat_cache.repo, stat_cache.engine.name, _name(digest))


def _expand(data: bytes) -> bytes | None:
    try:
        return zlib.decompress(data)
    except zlib.error:
        return None


def _from_git(
    stat_cache: StatCache, digests: dict[str, str], commit: str | None
) -> dict[str, bytes]:
    return {
        path: content
        for path, blob in versions_in_git(stat_cache, list(digests), commit)
        for content in (blob, blob.replace(b"\n", b"\r\n"))  # as autocrlf checks it out
        if stat_cache.digest_of(content) == digests[path]
    }


def versions_in_git(
    stat_cache: StatCache, paths: list[str], commit: str | None = None
) -> list[tuple[str, bytes]]:
    """Each file as it was committed and staged. No filter is run: one may use the network."""
    commits = dict.fromkeys(name or "" for name in (commit, stat_cache.info.commit))
    revisions = [*filter(is_commit_id, commits), "HEAD", ":0"]
    versions = []
    for folder, inner in by_checkout(stat_cache.repo.root, paths).items():
        asked = [(path, at) for path in inner if "\n" not in path for at in revisions]
        names = [f"{at}:{path}" for path, at in asked]
        blobs = commands.read_blobs(stat_cache.repo.path(folder), names)
        versions += [
            (folder + path, blob)
            for (path, _), blob in zip(asked, blobs, strict=True)
            if blob is not None
        ]
    return versions
