"""What the readers of other tools' stores share."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit import text
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import paths

MOST_BYTES = 16 * 1024 * 1024


class Place(NamedTuple):
    path: str
    symbols: list[str]  # that the path may define


class Foreign(NamedTuple):
    origin: str  # the tool and its id for the record
    kind: str
    title: str
    body: str
    places: list[Place]
    retired: bool = False


class Store:
    def __init__(self, folder: str, skipped: list[str]) -> None:
        self.folder, self._skipped = folder, skipped

    def texts(self, pattern: str) -> Iterator[tuple[str, str]]:
        """The names and contents of the files that match and can be read."""
        for name in sorted(glob.glob(pattern, root_dir=self.folder)):
            path = os.path.join(self.folder, name)
            try:
                if paths.within(self.folder, path) is None:
                    raise KitError("this is a link that leaves the store")
                content = text.decode(text.read_bytes(path, MOST_BYTES) or b"")
            except (KitError, OSError, UnicodeDecodeError) as error:
                self.skip(name, str(error))
            else:
                yield name, content

    def skip(self, name: str, cause: str) -> None:
        self._skipped.append(f"{text.quote(name)}: {text.printable(cause)}")


def paragraphs(lead: str, labelled: dict[str, str]) -> str:
    parts = [lead] if lead else []
    for label, value in labelled.items():
        if value:
            parts.append(f"{label}: {value}")
    return "\n\n".join(parts)
