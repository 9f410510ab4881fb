"""The ledger: the working tree and the index as they were last seen. It is derived data.

The file has two parts. The head is all that a check of an unchanged tree reads. The details,
one packed listing per folder, are read only when something has moved.
"""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from gitnexus_kit import __version__
from gitnexus_kit.engines.base import Engine, IndexInfo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Record
from gitnexus_kit.state import files, layout, stats
from gitnexus_kit.state.stats import Folder, Folders, Signature

# The indexed digest and the one on disk; None where that side has no such file.
Difference = tuple[str | None, str | None]
_LAYOUT = 3


class DamagedLedger(Exception):
    pass


class Listing(Record):
    covered: bool  # if not, the folder is watched only for files that the index still holds
    candidates: list[str]  # what coverage was asked about; folders end in a slash
    files: dict[str, tuple[Signature, str | None]]  # with their digests
    folders: dict[str, bool]  # and whether each is covered


class Provenance(Record):
    """What the kit has learnt about the runs behind an index by looking at their results."""

    is_history_known: bool  # it has seen a full build, and the changes taken in since
    unsound: dict[str, str]  # files that an incremental run cannot have got right, with reasons
    edited_during_run: dict[str, str]  # with their indexed digests
    resolution: dict[str, str] | None  # the settings that its last full build had

    @classmethod
    def unknown(cls) -> Provenance:
        return cls(is_history_known=False, unsound={}, edited_during_run={}, resolution=None)


class Ledger:
    def __init__(self, repo: Repo, engine: Engine, kinds: frozenset[str], kept: str = "") -> None:
        """`kept` is the path of an earlier ledger, which is never written to."""
        self.repo, self.engine, self.kinds = repo, engine, kinds
        self._path, self._is_kept = kept or layout.LEDGER.of(repo, engine.name), bool(kept)
        variables = [os.environ.get(name) for name in ("HOME", *engine.variables)]
        if engine.asks_git:
            from gitnexus_kit.engines import tracked

            variables += tracked.despite_ignore_rules(repo)
        self._key = (_LAYOUT, __version__, sys.version_info[:2], repo.root, kinds, variables)
        self._details: tuple[dict[str, bytes], dict[str, bytes]] | None = ({}, {})
        self._file: BinaryIO | None = None
        self._unpacked: dict[bytes, dict[str, str]] = {}
        self.inputs: dict[str, Signature] = {}
        self.info = IndexInfo(state="missing")
        self.has_digests = False
        self.import_settings: dict[str, str] = {}  # indexed digests of files such as tsconfig.json
        self.provenance = Provenance.unknown()
        self.folders: Folders = {}
        self._differences: dict[str, dict[str, Difference]] = {}  # by folder, then by path
        self._option_files: dict[str, list[str]] = {}  # by folder

    def load(self) -> bool:
        """Reads the head, and says whether it still describes this index and these rules."""
        try:
            # Kept open: the details must be this head's, even if another process saves meanwhile.
            file = self._file = open(self._path, "rb")  # noqa: SIM115
            length = min(int.from_bytes(file.read(4), "big"), os.fstat(file.fileno()).st_size)
            head = files.unpack(file.read(length))
        except OSError:
            return False
        if not head or head[0][0] != _LAYOUT:
            self._close()
            return False
        key, self.inputs, index, self.has_digests, self.import_settings, provenance, *tree = head
        self.provenance = Provenance(**provenance)
        self.folders, self._differences, self._option_files = tree
        self._details = None
        if sys.platform == "win32":  # while it is open, no one could replace it
            self._details = files.unpack(file.read())
            self._close()
        if key != self._key:
            return False
        self.info = IndexInfo(**index)
        return all(stats.of_input(path) == seen for path, seen in self.inputs.items())

    def save(self) -> None:
        if self._is_kept:
            return
        about_index = (self.inputs, self.info._asdict(), self.has_digests, self.import_settings)
        about_tree = (self.folders, self._differences, self._option_files)
        head = files.pack((self._key, *about_index, self.provenance.as_dict(), *about_tree))
        files.try_write(self._path, len(head).to_bytes(4, "big") + head + files.pack(self._tables))

    def discard(self) -> None:
        files.remove(self._path)

    def take_index(self, inputs: dict[str, Signature], info: IndexInfo, has_digests: bool) -> None:
        self.inputs, self.info = inputs, info
        self.has_digests = has_digests and info.state == "ready"

    def take_digests(self, digests: dict[str, str]) -> None:
        """Until a folder's listing is put, its indexed files count as deleted."""
        by_folder: dict[str, dict[str, str]] = {}
        self.import_settings = {}
        for path, digest in digests.items():
            folder, _, name = path.rpartition("/")
            if self.engine.steers_resolution(name):
                self.import_settings[path] = digest
            by_folder.setdefault(folder, {})[name] = digest
            while folder and (folder := folder.rpartition("/")[0]) not in by_folder:
                by_folder[folder] = {}
        packed = {folder: marshal.dumps(names) for folder, names in by_folder.items()}
        self._details, self._differences = (self._tables[0], packed), {}
        for folder in by_folder:
            self._compare(folder, {})

    def add_input(self, path: str, signature: Signature) -> None:
        self.inputs.setdefault(path, signature)

    def put_listing(self, folder: str, listing: Listing, summary: Folder) -> None:
        self.folders[folder] = summary
        self._tables[0][folder] = marshal.dumps(listing.as_dict())
        self._option_files.pop(folder, None)
        names = [name for name in listing.candidates if name in self.engine.option_files]
        if names and self.has_indexed(folder):
            self._option_files[folder] = names
        self._compare(folder, {name: digest for name, (_, digest) in listing.files.items()})

    def drop_listings(self, top: str) -> None:
        waiting = [top]
        while waiting:
            if listing := self.listing(folder := waiting.pop()):
                waiting += [join(folder, name) for name in listing.folders]
                del self.folders[folder], self._tables[0][folder]
                self._option_files.pop(folder, None)
                self._compare(folder, {})

    def _compare(self, folder: str, on_disk: dict[str, str | None]) -> None:
        indexed = self.indexed_in(folder)
        differences = {
            join(folder, name): (indexed.get(name), on_disk.get(name))
            for name in indexed.keys() | on_disk.keys()
            if indexed.get(name) != (on_disk.get(name) or None)
        }
        self._differences.pop(folder, None)
        if differences:
            self._differences[folder] = differences

    def digest_of(self, content: bytes) -> str:
        import hashlib

        return hashlib.new(self.engine.hash_name, content, usedforsecurity=False).hexdigest()

    def has_indexed(self, folder: str) -> bool:
        return folder in self._tables[1]

    @property
    def _tables(self) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """By folder: the packed listings, and the packed digests that the index holds."""
        if self._details is None and self._file:
            self._details = files.unpack(self._file.read())
            self._close()
        if self._details is None:
            raise DamagedLedger
        return self._details

    def listing(self, folder: str) -> Listing | None:
        packed = self._tables[0].get(folder)
        return Listing(**marshal.loads(packed)) if packed else None

    def indexed_in(self, folder: str) -> dict[str, str]:
        packed = self._tables[1].get(folder)
        return marshal.loads(packed) if packed else {}

    def indexed_digest(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        packed = self._tables[1].get(folder, b"")
        if packed not in self._unpacked:  # or a large folder would be unpacked for each file
            self._unpacked[packed] = self.indexed_in(folder)
        return self._unpacked[packed].get(name)

    def digest_on_disk(self, path: str) -> str | None:
        differing = self._differences.get(path.rpartition("/")[0], {})
        return differing[path][1] if path in differing else self.indexed_digest(path)

    def all_differences(self) -> dict[str, Difference]:
        return {path: pair for some in self._differences.values() for path, pair in some.items()}

    def option_files(self) -> list[str]:
        """Those of the engine's option files that lie beside or above an indexed file."""
        by_folder = self._option_files.items()
        return [join(folder, name) for folder, names in by_folder for name in names]

    def unseen(self) -> set[str]:
        """The files that the index lacks only because git does not track them."""
        if self.engine.sees_untracked:
            return set()
        from gitnexus_kit.engines import tracked

        lacking = [path for path, (indexed, _) in self.all_differences().items() if indexed is None]
        return set(lacking) - tracked.among(self.repo, lacking) if lacking else set()

    def on_disk(self) -> Iterator[tuple[str, str]]:
        """The digests of the covered files."""
        for folder, packed in self._tables[0].items():
            for name, (_, digest) in marshal.loads(packed)["files"].items():
                if digest:
                    yield join(folder, name), digest

    def differing(self, digests: dict[str, str]) -> list[str]:
        """Those of any files that have other content now. It reads them."""
        from gitnexus_kit.text import read_source

        contents = ((path, read_source(self.repo.path(path))) for path in digests)
        return [p for p, data in contents if data is None or self.digest_of(data) != digests[p]]

    def signatures(self) -> Iterator[tuple[str, Signature]]:
        for folder, packed in self._tables[0].items():
            entries: dict[str, Any] = marshal.loads(packed)["files"]
            for name, (signature, _) in entries.items():
                yield join(folder, name), signature

    def _close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    __del__ = _close


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
