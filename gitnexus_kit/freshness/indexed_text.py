"""A drifting file's text as the index saw it: from git, or from a copy kept while it was dirty."""

from __future__ import annotations

import os
import zlib

from gitnexus_kit import text
from gitnexus_kit.freshness.ledger import Ledger
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import by_checkout, is_commit_id
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, layout

_MOST_KEPT_FILES = 2000
_NOT_IN_GIT = b"-"
_SPARED = "spared"  # lists the copies that outlive the next index


def fetch(
    ledger: Ledger, digests: dict[str, str], commit: str | None = None
) -> dict[str, bytes | None]:
    """By path, the content with that digest; None where it cannot be had."""
    stored = {path: files.read(_path(ledger, digest)) for path, digest in digests.items()}
    texts = {path: _expand(data) for path, data in stored.items()}
    unsought = [path for path in digests if texts[path] is None and stored[path] != _NOT_IN_GIT]
    if unsought:
        texts.update(_from_git(ledger, {path: digests[path] for path in unsought}, commit))
        for path in unsought:
            content = texts[path]
            packed = _NOT_IN_GIT if content is None else zlib.compress(content, 1)
            files.try_write(_path(ledger, digests[path]), packed)
    return texts


def keep_uncommitted(ledger: Ledger, digests: dict[str, str]) -> None:
    """Copies the indexed files that git has no copy of, and drops copies no longer indexed."""
    marker = _path(ledger, "stamp")
    if files.read(marker) == ledger.info.stamp.encode():
        return
    wanted = {_name(digest) for digest in digests.values()} if os.path.exists(marker) else set()
    wanted.update(files.read(_path(ledger, _SPARED)).decode(errors="replace").split())
    for name in files.names_in(os.path.dirname(marker)):
        if name not in wanted:
            files.remove(os.path.join(os.path.dirname(marker), name))
    dirty = [path for path in commands.status(ledger.repo.root) if ledger.indexed_digest(path)]
    for path in dirty[:_MOST_KEPT_FILES]:
        content = _content(ledger.repo.path(path))
        if content is not None and ledger.digest_of(content) == digests[path]:
            files.try_write(_path(ledger, digests[path]), zlib.compress(content, 1))
    files.try_write(marker, ledger.info.stamp.encode())


def keep_through_run(ledger: Ledger) -> None:
    """Both versions of each drifting file, so that answers are corrected until a refresh shows."""
    differences = ledger.all_differences()
    indexed = {path: digest for path, (digest, _) in differences.items() if digest}
    fetch(ledger, indexed)
    spared = set(map(_name, indexed.values()))
    for path, (_, digest) in differences.items():
        content = _content(ledger.repo.path(path)) if digest else None
        if digest and content is not None and ledger.digest_of(content) == digest:
            files.try_write(_path(ledger, digest), zlib.compress(content, 1))
            spared.add(_name(digest))
    files.try_write(_path(ledger, _SPARED), " ".join(spared).encode())


def _content(path: str) -> bytes | None:
    try:
        return text.read_source(path)
    except (OSError, KitError):
        return None  # the check names such a file


def _name(digest: str) -> str:
    # A digest comes from another program's file, so it is not used as a path unchecked.
    return digest if digest.isalnum() else files.short_key(digest)


def _path(ledger: Ledger, digest: str) -> str:
    return layout.INDEXED_TEXT.of(ledger.repo, ledger.engine.name, _name(digest))


def _expand(data: bytes) -> bytes | None:
    try:
        return zlib.decompress(data)
    except zlib.error:
        return None


def _from_git(ledger: Ledger, digests: dict[str, str], commit: str | None) -> dict[str, bytes]:
    return {
        path: content
        for path, blob in versions_in_git(ledger, list(digests), commit)
        for content in (blob, blob.replace(b"\n", b"\r\n"))  # as autocrlf checks it out
        if ledger.digest_of(content) == digests[path]
    }


def versions_in_git(
    ledger: Ledger, paths: list[str], commit: str | None = None
) -> list[tuple[str, bytes]]:
    """Each file as it was committed and staged. No filter is run: one may use the network."""
    commits = dict.fromkeys(name or "" for name in (commit, ledger.info.commit))
    revisions = [*filter(is_commit_id, commits), "HEAD", ":0"]
    versions = []
    for folder, inner in by_checkout(ledger.repo.root, paths).items():
        asked = [(path, at) for path in inner if "\n" not in path for at in revisions]
        names = [f"{at}:{path}" for path, at in asked]
        blobs = commands.read_blobs(ledger.repo.path(folder), names)
        versions += [
            (folder + path, blob)
            for (path, _), blob in zip(asked, blobs, strict=True)
            if blob is not None
        ]
    return versions
