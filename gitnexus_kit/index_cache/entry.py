"""One kept index: a folder with a description, the engine's files and the symbol table."""

from __future__ import annotations

import hashlib
import json
import os
import zlib
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from gitnexus_kit import engines, text
from gitnexus_kit.engines.snapshot import members_in
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

FORMAT_VERSION = 1
DESCRIPTION = "entry.json"
INDEX = "index"
MOST_DESCRIPTION_BYTES = 128 * 1024 * 1024

_PIECE_BYTES = 1024 * 1024
# Format 1, which a team shares across releases, has other names for these fields.
_STORED_NAMES = {"skipped_by_engine": "declined", "import_settings": "steering"}
_FIELD_TYPES: dict[object, Any] = {"str": str, "int": int, "bool": bool, "float": (int, float)}


class BadEntry(KitError):
    pass


class NewerEntry(BadEntry):
    pass


@dataclass(frozen=True)
class Entry:
    engine: str
    engine_version: str
    options: dict[str, str]
    tree: dict[str, str]  # the digests of the covered files
    root: str  # where it was built
    commit: str = ""  # that was checked out there
    embedding_model: str = ""
    vectors: int = 0
    graph_only: bool = False
    is_whole: bool = False  # as a full rebuild left it
    is_history_known: bool = False  # the kit judged each run since the last full one
    seconds: float = 0.0  # that its refresh took
    other_files: dict[str, str] = field(default_factory=dict)  # indexed, but no source
    # The run record:
    skipped_by_engine: dict[str, str] = field(default_factory=dict)
    import_settings: dict[str, str] = field(default_factory=dict)
    resolution: dict[str, str] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)  # of the other files in the folder

    @property
    def name(self) -> str:
        shaped = _digest([self.engine_version, self.options, self.resolution])
        return f"{tree_key(self.engine, self.tree)}-{shaped[:12]}"


class Shelved(NamedTuple):
    path: str
    entry: Entry


def tree_key(engine: str, tree: dict[str, str]) -> str:
    return f"{engine}-{_digest(tree)[:32]}"


def write(folder: str, entry: Entry) -> None:
    """Call it when the other files are in place."""
    document = {_STORED_NAMES.get(name, name): value for name, value in asdict(entry).items()}
    document.update(version=FORMAT_VERSION, checksums=_checksums(folder))
    files.write_json(os.path.join(folder, DESCRIPTION), {**document, "seal": _digest(document)})


def read(folder: str) -> Entry:
    try:
        data = text.read_bytes(os.path.join(folder, DESCRIPTION), MOST_DESCRIPTION_BYTES)
        document = json.loads(data or b"")
        if document["version"] > FORMAT_VERSION:
            raise NewerEntry(
                f"it has format {document['version']}, and this gitnexus-kit reads format "
                f"{FORMAT_VERSION}; upgrade it"
            )
        if document.pop("seal") != _digest(document):
            raise BadEntry("its description was altered")
        document.setdefault("is_history_known", document["is_whole"])  # release 0.1.0 lacks it
        values = {}
        for declared in fields(Entry):
            stored_name = _STORED_NAMES.get(declared.name, declared.name)
            values[declared.name] = _typed(declared.type, document[stored_name])
        entry = Entry(**values)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise BadEntry(f"its description is damaged ({text.shortened(str(error), 100)})") from None
    paths = [*entry.tree, *entry.other_files, *entry.skipped_by_engine]
    paths += [*entry.import_settings, *entry.resolution]
    if entry.engine not in engines.MODULES or not all(map(is_inside, paths)):
        raise BadEntry("it names an unknown engine, or a path outside the checkout")
    return entry


def verify(folder: str, entry: Entry) -> None:
    if differing := {name for name, _ in _checksums(folder).items() ^ entry.checksums.items()}:
        raise BadEntry(f"it is torn or altered in {text.name_some(sorted(differing), 3)}")


def is_inside(path: str) -> bool:
    parts = path.replace("\\", "/").split("/")
    return not ({"", ".."} & set(parts) or "\0" in path or os.path.splitdrive(path)[0])


def _typed(annotation: Any, value: Any) -> Any:
    if annotation in _FIELD_TYPES:
        fits = isinstance(value, _FIELD_TYPES[annotation])
    else:
        fits = isinstance(value, dict) and all(isinstance(cell, str) for cell in value.values())
    if not fits:
        raise TypeError(f"a field is no {annotation}")
    return value


def _checksums(folder: str) -> dict[str, str]:
    names = [name for name in members_in(folder) if name != DESCRIPTION]
    return {name: _checksum(os.path.join(folder, name)) for name in names}


def _checksum(path: str) -> str:
    checksum = 0
    with open(path, "rb", buffering=0) as file:
        while piece := file.read(_PIECE_BYTES):
            checksum = zlib.crc32(piece, checksum)
        return f"{file.tell()} {checksum:08x}"


def size_of(entry: Entry) -> int:
    return sum(int(checksum.split()[0]) for checksum in entry.checksums.values())


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
