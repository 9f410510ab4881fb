"""The stat cache: the working tree and the index as they were last seen. It is derived data.

The file has two parts. The head is all that a check of an unchanged tree reads. The details,
one packed listing per folder, are read only when something has moved. Every graph call reads
the head whole, so it is packed in one piece and is no `Store`.
"""

import marshal
import os
import sys
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from gitnexus_kit import __version__, text
from gitnexus_kit.engines.base import Engine, IndexInfo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout, stats
from gitnexus_kit.state.stats import Folder, Folders, Signature

# The indexed digest and the one on disk; None where that side has no such file.
Difference = tuple[str | None, str | None]
# A file's stat data and its digest, which is None if there is nothing to index.
SeenFile = tuple[Signature, str | None]
_LAYOUT = 4
_LENGTH_BYTES = 4  # the file starts with the length of its head


class DamagedStatCache(Exception):
    pass


class Listing(NamedTuple):
    covered: bool  # if not, the folder is watched only for files that the index still holds
    candidates: list[str]  # what coverage was asked about; folders end in a slash
    files: dict[str, SeenFile]
    folders: dict[str, bool]  # and whether each is covered


class Provenance(NamedTuple):
    """What the kit has learnt about the runs behind an index by looking at their results."""

    is_history_known: bool  # it has seen a full build, and the changes taken in since
    unsound: dict[str, str]  # files that an incremental run cannot have got right, with reasons
    edited_during_run: dict[str, str]  # with their indexed digests
    resolution: dict[str, str] | None  # the settings that its last full build had

    @classmethod
    def unknown(cls) -> "Provenance":
        return cls(is_history_known=False, unsound={}, edited_during_run={}, resolution=None)


class _Details(NamedTuple):
    """By folder. Each stays packed until it is asked for."""

    listings: dict[str, bytes]
    indexed_digests: dict[str, bytes]


class StatCache:
    def __init__(self, repo: Repo, engine: Engine, kinds: frozenset[str], kept: str = "") -> None:
        """`kept` is the path of an earlier stat cache, which is never written to."""
        self.repo, self.engine, self.kinds = repo, engine, kinds
        self._path, self._is_kept = kept or layout.STAT_CACHE.of(repo, engine.name), bool(kept)
        variables = [os.environ.get(name) for name in ("HOME", *engine.variables)]
        if engine.asks_git:
            from gitnexus_kit.engines import tracked  # a call to another engine is spared it

            variables += tracked.despite_ignore_rules(repo)
        self._key = (__version__, sys.version_info[:2], repo.root, kinds, variables)
        self._loaded_details: _Details | None = _Details({}, {})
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
            length = int.from_bytes(file.read(_LENGTH_BYTES), "big")
            head = files.unpack(file.read(min(length, os.fstat(file.fileno()).st_size)))
        except OSError:
            return False
        if not isinstance(head, dict) or head["layout"] != _LAYOUT:
            self._close()
            return False
        self.inputs = head["inputs"]
        self.has_digests = head["has_digests"]
        self.import_settings = head["import_settings"]
        self.provenance = Provenance(**head["provenance"])
        self.folders = head["folders"]
        self._differences = head["differences"]
        self._option_files = head["option_files"]
        self._loaded_details = None
        if sys.platform == "win32":  # while it is open, no one could replace it
            self._load_details()
        if head["key"] != self._key:
            return False
        self.info = IndexInfo(**head["info"])
        return all(stats.of_input(path) == seen for path, seen in self.inputs.items())

    def save(self) -> None:
        if self._is_kept:
            return
        head = {
            "layout": _LAYOUT,
            "key": self._key,
            "inputs": self.inputs,
            "info": self.info._asdict(),
            "has_digests": self.has_digests,
            "import_settings": self.import_settings,
            "provenance": self.provenance._asdict(),
            "folders": self.folders,
            "differences": self._differences,
            "option_files": self._option_files,
        }
        packed_head = files.pack(head)
        length = len(packed_head).to_bytes(_LENGTH_BYTES, "big")
        files.try_write(self._path, length + packed_head + files.pack(tuple(self._details)))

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
            if self.engine.holds_import_settings(name):
                self.import_settings[path] = digest
            by_folder.setdefault(folder, {})[name] = digest
            while folder and (folder := _folder_of(folder)) not in by_folder:
                by_folder[folder] = {}
        packed = {folder: marshal.dumps(names) for folder, names in by_folder.items()}
        self._loaded_details = self._details._replace(indexed_digests=packed)
        self._differences = {}
        for folder in by_folder:
            self._compare(folder, {})

    def add_input(self, path: str, signature: Signature) -> None:
        self.inputs.setdefault(path, signature)

    def put_listing(self, folder: str, listing: Listing, summary: Folder) -> None:
        self.folders[folder] = summary
        self._details.listings[folder] = marshal.dumps(listing._asdict())
        self._option_files.pop(folder, None)
        names = [name for name in listing.candidates if name in self.engine.option_files]
        if names and self.has_indexed(folder):
            self._option_files[folder] = names
        self._compare(folder, {name: digest for name, (_, digest) in listing.files.items()})

    def drop_listings(self, top: str) -> None:
        waiting = [top]
        while waiting:
            folder = waiting.pop()
            if listing := self.listing(folder):
                waiting += [join(folder, name) for name in listing.folders]
                del self.folders[folder], self._details.listings[folder]
                self._option_files.pop(folder, None)
                self._compare(folder, {})

    def _compare(self, folder: str, on_disk: dict[str, str | None]) -> None:
        indexed = self.indexed_in(folder)
        differences = {}
        for name in indexed.keys() | on_disk.keys():
            if indexed.get(name) != (on_disk.get(name) or None):
                differences[join(folder, name)] = (indexed.get(name), on_disk.get(name))
        self._differences.pop(folder, None)
        if differences:
            self._differences[folder] = differences

    def digest_of(self, content: bytes) -> str:
        import hashlib  # a check of an unchanged tree does without it

        return hashlib.new(self.engine.hash_name, content, usedforsecurity=False).hexdigest()

    def has_indexed(self, folder: str) -> bool:
        return folder in self._details.indexed_digests

    @property
    def _details(self) -> _Details:
        if self._loaded_details is None:
            self._load_details()
        if self._loaded_details is None:
            raise DamagedStatCache
        return self._loaded_details

    def _load_details(self) -> None:
        if self._file and (details := files.unpack(self._file.read())):
            self._loaded_details = _Details(*details)
        self._close()

    def listing(self, folder: str) -> Listing | None:
        packed = self._details.listings.get(folder)
        return Listing(**marshal.loads(packed)) if packed else None

    def indexed_in(self, folder: str) -> dict[str, str]:
        packed = self._details.indexed_digests.get(folder)
        return marshal.loads(packed) if packed else {}

    def indexed_digest(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        packed = self._details.indexed_digests.get(folder, b"")
        if packed not in self._unpacked:  # or a large folder would be unpacked for each file
            self._unpacked[packed] = self.indexed_in(folder)
        return self._unpacked[packed].get(name)

    def digest_on_disk(self, path: str) -> str | None:
        differences = self._differences.get(_folder_of(path), {})
        if path not in differences:
            return self.indexed_digest(path)
        _indexed, on_disk = differences[path]
        return on_disk

    def all_differences(self) -> dict[str, Difference]:
        differences: dict[str, Difference] = {}
        for in_folder in self._differences.values():
            differences.update(in_folder)
        return differences

    def option_files(self) -> list[str]:
        """Those of the engine's option files that lie beside or above an indexed file."""
        paths = []
        for folder, names in self._option_files.items():
            paths += [join(folder, name) for name in names]
        return paths

    def unseen(self) -> set[str]:
        """The files that the index lacks only because git does not track them."""
        if self.engine.sees_untracked:
            return set()
        lacking = [path for path, (indexed, _) in self.all_differences().items() if indexed is None]
        if not lacking:
            return set()
        from gitnexus_kit.engines import tracked  # a call without drift is spared it

        return set(lacking) - tracked.among(self.repo, lacking)

    def on_disk(self) -> Iterator[tuple[str, str]]:
        """The digests of the covered files."""
        for path, (_signature, digest) in self._seen_files():
            if digest:
                yield path, digest

    def signatures(self) -> Iterator[tuple[str, Signature]]:
        for path, (signature, _digest) in self._seen_files():
            yield path, signature

    def _seen_files(self) -> Iterator[tuple[str, SeenFile]]:
        for folder, packed in self._details.listings.items():
            for name, seen in Listing(**marshal.loads(packed)).files.items():
                yield join(folder, name), seen

    def differing(self, digests: dict[str, str]) -> list[str]:
        """Those of any files that have other content now. It reads them."""
        paths = []
        for path, digest in digests.items():
            content = text.read_source(self.repo.path(path))
            if content is None or self.digest_of(content) != digest:
                paths.append(path)
        return paths

    def _close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    __del__ = _close


def _folder_of(path: str) -> str:
    folder, _, _name = path.rpartition("/")
    return folder


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
