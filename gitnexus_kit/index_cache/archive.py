"""An entry as one file for the team's store. What comes from there is untrusted."""

from __future__ import annotations

import gzip
import io
import os
import shutil
import tarfile
import zlib

from gitnexus_kit import engines, text
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.index_cache import shelf, symbols_file
from gitnexus_kit.index_cache.entry import BadEntry, Entry
from gitnexus_kit.model import KitError

MOST_PACKED_BYTES = 2 * shelf.GIGABYTE
MOST_UNPACKED_BYTES = 8 * shelf.GIGABYTE
MOST_MEMBERS = 200_000

_MOST_HEADER_BYTES = 64 * 1024
_GZIP_MAGIC = b"\x1f\x8b"


def pack(folder: str, entry: Entry, archive: str) -> None:
    engines.snapshot_of(entry.engine).make_portable(os.path.join(folder, entries.INDEX))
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
    symbols_file.read(folder)  # a damaged table is refused here, before the entry is kept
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
                is_known = member.name in (entries.DESCRIPTION, symbols_file.NAME) or (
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
