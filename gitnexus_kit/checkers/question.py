"""What one server is asked, with all that it must know to answer for the right version."""

from collections.abc import Mapping
from typing import NamedTuple

from gitnexus_kit.analysis.checker import Position
from gitnexus_kit.checkers.disk import DiskState
from gitnexus_kit.checkers.programs import Program
from gitnexus_kit.checkers.texts import Text
from gitnexus_kit.symbols.outline import Spot

# At this spot, a server is not asked for a definition, but for the errors of the file.
WHOLE_FILE = Spot(0, 0)


class Location(NamedTuple):
    """As a server gave it."""

    path: str  # absolute
    line: int  # from 1
    character: int  # from 0, in units of UTF-16
    is_of_type: bool = False  # not where the name is defined, but its type
    # Only where it is the place of an error:
    last_line: int = 0
    code: str = ""
    message: str = ""


# No locations: the server does not know, or finds no error. What it has not answered is left out.
Answers = dict[Position, tuple[Location, ...]]


class Question(NamedTuple):
    root: str
    program: Program
    disk: DiskState
    project_paths: frozenset[str]
    overlays: dict[str, str]  # the texts that count in place of the disk's
    positions: list[Position]
    texts: dict[str, Text]  # of the files that the positions are in
    shown_settings: Mapping[str, str] = {}  # as `overlays`, for settings files by absolute path

    @property
    def is_for_errors(self) -> bool:
        return self.positions[0].spot == WHOLE_FILE

    @property
    def absent_files(self) -> set[str]:
        """Those that this version has and the disk lacks."""
        return self.overlays.keys() - self.disk.sources.keys()

    @property
    def surroundings(self) -> object:
        """What a running server cannot be told of. None if that is not known for sure."""
        if None in self.disk.surroundings.values():
            return None
        return self.disk.surroundings, self.absent_files
