"""What the drift means for one question."""

from enum import Enum
from typing import NamedTuple

from gitnexus_kit.analysis.graph import BrokenUse, DefinitionChange, Label, LinkChange, Node


class Effect(Enum):
    UNAFFECTED = "unaffected"  # no use that could bear on the question is left unexplained
    MOVED = "moved"  # only lines have
    CORRECTED = "corrected"  # the findings say how the answer differs, or may differ
    AFFECTED = "affected"  # the answer may be wrong in a way that cannot be told
    UNKNOWN = "unknown"


class Assessment(NamedTuple):
    effect: Effect
    definitions: tuple[DefinitionChange, ...] = ()
    links: tuple[LinkChange, ...] = ()
    broken: tuple[BrokenUse, ...] = ()
    unsearched_names: tuple[str, ...] = ()
    asked: frozenset[Node] = frozenset()  # the nodes that the question names
    # How to show the nodes that have moved to another file, or whose bare name is ambiguous:
    labels: tuple[tuple[Node, Label], ...] = ()
    files: tuple[str, ...] = ()  # the changed files that bear on the question
    compared: int = 0  # files
    # Each with words that follow its name in a sentence. The rules for whole files apply to the
    # first kind. The second kind only keeps an answer from passing in silence.
    not_compared: tuple[tuple[str, str], ...] = ()
    partly_compared: tuple[tuple[str, str], ...] = ()
    limit: str = ""  # a sentence without its full stop, if it is unknown because of one

    @property
    def is_explained(self) -> bool:
        """Whether it says all that is wrong with the answer, as far as files could be compared."""
        return self.effect in (Effect.UNAFFECTED, Effect.MOVED, Effect.CORRECTED)

    @property
    def is_unaffected(self) -> bool:
        return self.effect is Effect.UNAFFECTED

    @property
    def is_corrected(self) -> bool:
        return self.effect is Effect.CORRECTED

    @property
    def is_unknown(self) -> bool:
        return self.effect is Effect.UNKNOWN

    @property
    def has_findings(self) -> bool:
        return bool(self.definitions or self.links or self.broken or self.unsearched_names)
