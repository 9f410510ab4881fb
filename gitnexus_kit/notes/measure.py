"""Takes the digests of a file, of its symbols or of a folder."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from gitnexus_kit import text
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import paths
from gitnexus_kit.notes.note import Digests, digest_of
from gitnexus_kit.notes.symbol_code import ParserFailed, SymbolCode
from gitnexus_kit.state import stats

MOST_SOURCE_BYTES = 2 * 1024 * 1024
MOST_BYTES = 64 * 1024 * 1024
MOST_FILES = 5000


def measure(
    repo: Repo, path: str, of_symbols: Callable[[SymbolCode], dict[str, str]] | None
) -> tuple[dict[str, stats.Signature], Digests]:
    """The digest of the whole, or what `of_symbols` gives; after the stat data that it needs."""
    began, full = time.time_ns(), repo.path(path)
    watched: dict[str, stats.Signature] = {}

    def watch(file: str) -> None:
        watched[file] = stats.trusted(stats.of_path(file), began)

    watch(full)
    try:
        if os.path.isdir(full):
            return watched, {} if of_symbols else _of_folder(repo, path, watch)
        content = text.read_bytes(full, MOST_SOURCE_BYTES if of_symbols else MOST_BYTES)
        if content is None:
            return watched, {}
        if of_symbols:
            return watched, of_symbols(SymbolCode(repo, path, content))
        return watched, {"": _of_file(content)}
    except (commands.GitError, ParserFailed):
        return {full: None}, None
    except KitError:
        return watched, None


def visible_files(repo: Repo, folder: str = ".") -> list[str]:
    """The files that git tracks or would add."""
    listing = commands.run(repo.root, "ls-files", "-zco", "--exclude-standard", "--", folder)
    return sorted(set(commands.fields(listing)))


def visible_paths(repo: Repo) -> set[str]:
    """Those files, and the folders that hold them."""
    visible: set[str] = set()
    for file in visible_files(repo):
        visible.update(paths.with_parents(file))
    return visible


def _of_file(content: bytes) -> str:
    return digest_of(content.removeprefix(b"\xef\xbb\xbf"))


def _of_folder(repo: Repo, folder: str, watch: Callable[[str], None]) -> Digests:
    for above in (*paths.with_parents(folder), ""):
        watch(os.path.join(repo.path(above), ".gitignore"))
    listing = ("ls-files", "-zoi", "--directory", "--exclude-standard", "--", folder)
    ignored = commands.fields(commands.run(repo.root, *listing))
    skipped = {os.path.normpath(repo.path(path)) for path in ignored}
    for parent, names, _ in os.walk(os.path.normpath(repo.path(folder))):
        watch(parent)
        for name in names.copy():
            if name == ".git" or os.path.join(parent, name) in skipped:
                names.remove(name)
    visible = visible_files(repo, folder)
    if len(visible) > MOST_FILES:
        return None
    lines, bytes_left = [], MOST_BYTES
    for path in visible:
        full = repo.path(path)
        if os.path.islink(full) or os.path.isdir(full):
            continue
        watch(full)
        if (content := text.read_bytes(full, bytes_left)) is not None:
            bytes_left -= len(content)
            # Names are taken from the folder, so that the digest survives a move.
            lines.append(os.fsencode(f"{path[len(folder) :]}\0{_of_file(content)}"))
    return {"": digest_of(b"\0".join(lines))} if lines else {}
