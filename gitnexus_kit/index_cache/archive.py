"""An entry as one file for the team's store. What comes from there is untrusted."""

from __future__ import annotations

import gzip
import io
import json
import os
import shutil
import tarfile
import zlib

from gitnexus_kit import engines, text
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.index_cache import shelf
from gitnexus_kit.index_cache.entry import BadEntry, Entry
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

MOST_PACKED_BYTES = 2 * shelf.GIGABYTE
MOST_UNPACKED_BYTES = 8 * shelf.GIGABYTE
MOST_MEMBERS = 200_000

# The table's own format is Python's `marshal`, which is not safe to read from a stranger.
_SYMBOLS = "symbols.json"
_MOST_SYMBOL_BYTES = 512 * 1024 * 1024
_MOST_HEADER_BYTES = 64 * 1024
_GZIP_MAGIC = b"\x1f\x8b"


def pack(folder: str, entry: Entry, archive: str) -> None:
    engines.snapshot_of(entry.engine).make_portable(os.path.join(folder, entries.INDEX))
    if table := symbol_table.open_file(os.path.join(folder, entries.SYMBOLS)):
        whole, table = table.whole(), None
        rows = [
            [[*one.as_dict().values()] for one in part] for part in (whole.definitions, whole.links)
        ]
        files.write(os.path.join(folder, _SYMBOLS), json.dumps([*rows, whole.fixed_edges]).encode())
    files.remove(os.path.join(folder, entries.SYMBOLS))
    entries.write(folder, entry)
    with tarfile.open(archive, "w:gz", compresslevel=1) as packed:
        for name in (entries.DESCRIPTION, *entries.read(folder).checksums):
            member, path = tarfile.TarInfo(name), os.path.join(folder, name)
            member.size = os.path.getsize(path)
            with open(path, "rb") as file:
                packed.addfile(member, file)


def unpack(archive: str, engine: str, folder: str) -> Entry:
    try:
        _extract(archive, engine, folder)
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile, ValueError) as error:
        raise BadEntry(f"it is torn or no archive ({text.shortened(str(error), 100)})") from None
    entry = entries.read(folder)
    entries.verify(folder, entry)
    try:
        engines.snapshot_of(engine).make_portable(os.path.join(folder, entries.INDEX))
    except KitError as error:
        raise BadEntry(str(error)) from None
    if data := text.read_bytes(os.path.join(folder, _SYMBOLS), _MOST_SYMBOL_BYTES):
        table = symbol_table.packed_table("", _symbols(data))
        files.write(os.path.join(folder, entries.SYMBOLS), table)
    files.remove(os.path.join(folder, _SYMBOLS))
    entries.write(folder, entry)
    return entries.read(folder)


class _Member(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """`tarfile` would read an extended header of any size into memory."""
        if not self.isreg() and self.size > _MOST_HEADER_BYTES:
            raise BadEntry("it has a header that is too large")
        member: tarfile.TarInfo = super()._proc_member(archive)  # type: ignore[misc]
        return member


def _decompressed(archive: str) -> io.BufferedIOBase:
    """One that was served with `Content-Encoding: gzip` arrives as a plain tar file."""
    with open(archive, "rb") as file:
        is_compressed = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    return gzip.open(archive) if is_compressed else open(archive, "rb")


def _extract(archive: str, engine: str, folder: str) -> None:
    allowed, total = engines.snapshot_of(engine).members, 0
    with _decompressed(archive) as stream:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Member) as packed:
            for number, member in enumerate(packed):
                top, _, rest = member.name.partition("/")
                is_known = member.name in (entries.DESCRIPTION, _SYMBOLS) or (
                    top == entries.INDEX and allowed.fullmatch(rest)
                )
                if not (is_known and member.isreg() and not member.issparse()):
                    raise BadEntry(f"it holds {text.quote(member.name)}, which no index has")
                total += member.size
                if total > MOST_UNPACKED_BYTES or number >= MOST_MEMBERS:
                    limit = f"{MOST_UNPACKED_BYTES // shelf.GIGABYTE} GB and {MOST_MEMBERS:,} files"
                    raise BadEntry(f"it unpacks to more than the limit of {limit}")
                shelf.require_room(folder, member.size)
                path, content = os.path.join(folder, member.name), packed.extractfile(member)
                assert content
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "wb") as file:
                    shutil.copyfileobj(content, file)
                if member.name == entries.DESCRIPTION:
                    entries.read(folder)  # a newer format is named, not its new members
        stream.read(tarfile.RECORDSIZE * 2)  # gzip checks its sum at the end


def _symbols(data: bytes) -> Symbols:
    try:
        definitions, links, fixed_edges = json.loads(data)
        for rows, types in ((definitions, "sssii"), (links, "sssssii")):
            if any("".join(type(cell).__name__[0] for cell in row) != types for row in rows):
                raise TypeError
        defined, linked = [Defined(*row) for row in definitions], [Linked(*row) for row in links]
    except (ValueError, TypeError, RecursionError):
        raise BadEntry("its symbol table is damaged") from None
    return Symbols(defined, linked, str(fixed_edges))
