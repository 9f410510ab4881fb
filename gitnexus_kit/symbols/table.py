"""What one index defines, and which files use which. It is derived data.

The file is a hash table: a head, the offsets of the buckets, and the packed buckets. A look-up
reads one bucket, so its cost does not grow with the graph.
"""

from __future__ import annotations

import os
import time
import zlib

from gitnexus_kit.model import Record
from gitnexus_kit.state import files, layout
from gitnexus_kit.symbols.modules import module_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    from gitnexus_kit.git.repo import Repo

_LAYOUT = 2
_OFFSET_BYTES = 8
_KEYS_PER_BUCKET = 4
_MOST_HEAD_BYTES = 4096
_RETRY_SECONDS = 1800


class Defined(Record, kw_only=False):
    name: str
    kind: str  # in lower case: function, class, method, ...
    path: str  # relative, with forward slashes
    start_line: int  # from 1 and inclusive; 0 where the engine does not say
    end_line: int


class Linked(Record, kw_only=False):
    source_path: str
    target_path: str
    kind: str  # calls, imports, inherits, overrides or uses
    target_name: str = ""  # empty for an import of a whole file
    source_name: str = ""  # empty for a file's top level
    # Where each end is defined, to tell apart one file's definitions of a name. 0 if unknown.
    target_line: int = 0
    source_line: int = 0


class Symbols(Record, kw_only=False):
    definitions: list[Defined]
    links: list[Linked]
    fixed_edges: str = ""  # a digest of the edges that no edit to a body should move


class SymbolTable:
    """Paths are relative, with forward slashes. Links include those within one file."""

    def __init__(self, file: BinaryIO, stamp: str, buckets: int) -> None:
        self.stamp = stamp
        # Kept open: every look-up must be of this table, even if a refresh replaces it.
        self._file, self._buckets, self._offsets_at = file, buckets, file.tell()

    @property
    def is_damaged(self) -> bool:
        """If so, look-ups may have come back empty for that reason."""
        return self._file.closed

    def defined(self, name: str) -> list[Defined]:
        return [Defined(*row) for row in self._rows(f"name {name}")]

    def outline(self, path: str) -> list[Defined]:
        """In the order of the file, with a class before its members."""
        return [Defined(*row) for row in self._rows(f"file {path}")]

    def links_to(self, path: str) -> list[Linked]:
        return [Linked(*row) for row in self._rows(f"to {path}")]

    def links_from(self, path: str) -> list[Linked]:
        return [Linked(*row) for row in self._rows(f"from {path}")]

    def link_rows(self, path: str, name: str, inward: bool) -> list[tuple[Any, ...]]:
        """Those of one name, as the fields of `Linked`: a walk reads thousands."""
        return self._rows(f"{'into' if inward else 'out of'} {path}\0{name}")

    def files_named(self, word: str) -> list[str]:
        """The files that have this name without the extension, or whose folder has it."""
        return [row[0] for row in self._rows(f"module {word}")]

    @property
    def fixed_edges(self) -> str:
        return "".join(row[0] for row in self._rows("fixed edges"))

    def whole(self) -> Symbols:
        definitions, links = [], []
        for bucket in map(self._bucket, range(self._buckets)):
            for key, rows in bucket.items():
                definitions += [Defined(*row) for row in rows if key.startswith("file ")]
                links += [Linked(*row) for row in rows if key.startswith("from ")]
        return Symbols(definitions, links, self.fixed_edges)

    def _rows(self, key: str) -> list[tuple[Any, ...]]:
        return self._bucket(_bucket_of(key, self._buckets)).get(key, [])

    def _bucket(self, number: int) -> dict[str, list[tuple[Any, ...]]]:
        file = self._file
        if file.closed:
            return {}
        file.seek(self._offsets_at + number * _OFFSET_BYTES)
        start, end = (int.from_bytes(file.read(_OFFSET_BYTES), "big") for _ in range(2))
        bucket: dict[str, list[tuple[Any, ...]]] | None = None
        if start < end <= os.fstat(file.fileno()).st_size:
            file.seek(self._offsets_at + start)
            bucket = files.unpack(file.read(end - start))
        if bucket is None:  # damage that the head did not show; the table is taken again
            file.close()
            files.remove(file.name)
        return bucket or {}

    def __del__(self) -> None:
        self._file.close()


def table_path(repo: Repo, engine_name: str) -> str:
    return layout.SYMBOLS.of(repo, engine_name)


def open_table(repo: Repo, engine_name: str, stamp: str) -> SymbolTable | None:
    """None if the table is absent, damaged, or from another index than the one with `stamp`."""
    table = open_latest(repo, engine_name)
    return table if table and table.stamp == stamp else None


def open_latest(repo: Repo, engine_name: str) -> SymbolTable | None:
    """For ruling a call out before the ledger is read. Compare its `stamp` before acting on it."""
    return open_file(table_path(repo, engine_name))


def open_file(path: str) -> SymbolTable | None:
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError:
        return None
    head = files.unpack(file.read(min(int.from_bytes(file.read(4), "big"), _MOST_HEAD_BYTES)))
    body_bytes = os.fstat(file.fileno()).st_size - file.tell()
    if not head or head[0] != _LAYOUT or head[2] != body_bytes:
        file.close()
        return None
    return SymbolTable(file, stamp=head[1], buckets=head[3])


def write_table(repo: Repo, engine_name: str, stamp: str, symbols: Symbols) -> None:
    files.write(table_path(repo, engine_name), packed_table(stamp, symbols))
    files.remove(_failure_path(repo, engine_name))


def restamped(table: bytes, stamp: str) -> bytes:
    """The same table, for a copy of its index. Empty if it is in another layout."""
    end = 4 + int.from_bytes(table[:4], "big")
    head = files.unpack(table[4:end])
    if not head or head[0] != _LAYOUT:
        return b""
    new_head = files.pack((_LAYOUT, stamp, *head[2:]))
    return len(new_head).to_bytes(4, "big") + new_head + table[end:]


def packed_table(stamp: str, symbols: Symbols) -> bytes:
    entries: dict[str, list[tuple[Any, ...]]] = {"fixed edges": [(symbols.fixed_edges,)]}
    for found in sorted(symbols.definitions, key=lambda d: (d.path, d.start_line, -d.end_line)):
        row = tuple(getattr(found, field) for field in Defined.__annotations__)
        for key in (f"name {found.name}", f"file {found.path}"):
            entries.setdefault(key, []).append(row)
    for link in symbols.links:
        row = tuple(getattr(link, field) for field in Linked.__annotations__)
        for key in (
            f"to {link.target_path}",
            f"from {link.source_path}",
            f"into {link.target_path}\0{link.target_name}",
            f"out of {link.source_path}\0{link.source_name}",
        ):
            entries.setdefault(key, []).append(row)
    linked = (path for link in symbols.links for path in (link.source_path, link.target_path))
    for path in sorted({*(found.path for found in symbols.definitions), *linked}):
        for word in module_words(path):
            entries.setdefault(f"module {word}", []).append((path,))
    buckets: list[dict[str, Any]] = [{} for _ in range(len(entries) // _KEYS_PER_BUCKET + 1)]
    for key, rows in entries.items():
        buckets[_bucket_of(key, len(buckets))][key] = rows
    packed = [files.pack(bucket) for bucket in buckets]
    offsets = [(len(buckets) + 1) * _OFFSET_BYTES]
    for bucket in packed:
        offsets.append(offsets[-1] + len(bucket))
    head = files.pack((_LAYOUT, stamp, offsets[-1], len(buckets)))
    pieces = [len(head).to_bytes(4, "big"), head]
    pieces += [offset.to_bytes(_OFFSET_BYTES, "big") for offset in offsets]
    return b"".join([*pieces, *packed])


def note_failure(repo: Repo, engine_name: str, stamp: str) -> None:
    files.try_write(_failure_path(repo, engine_name), ascii(stamp).encode())


def is_due(repo: Repo, engine_name: str, stamp: str) -> bool:
    """Whether this index has no table, and taking one has not failed a short while ago."""
    failure = _failure_path(repo, engine_name)
    recent = time.time() - files.modified_at(failure) < _RETRY_SECONDS
    failed = recent and files.read(failure) == ascii(stamp).encode()
    return not failed and open_table(repo, engine_name, stamp) is None


def _failure_path(repo: Repo, engine_name: str) -> str:
    return layout.SYMBOLS_FAILED.of(repo, engine_name)


def _bucket_of(key: str, buckets: int) -> int:
    return zlib.crc32(key.encode(errors="surrogatepass")) % buckets
