"""Answers the analysis from the cache, or else from each language's server."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitnexus_kit.analysis.checker import Position, Settled
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.checkers.pool import Pool
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.settings import Settings


class Checkers:
    """Use it in a `with` block. Entering starts nothing, and leaving ends what was started."""

    def __init__(
        self,
        repo: Repo,
        settings: Settings,
        project: Project,
        until: float,
        *,
        differing: Iterable[str] = (),
        pool: Pool | None = None,
    ) -> None:
        """`until` is by `time.monotonic`, and `typeCheckSeconds` applies within it.

        `differing` are the paths at which `project` and the disk differ, or that only one has.
        """

    def __enter__(self) -> Checkers:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def definitions(self, positions: Sequence[Position]) -> dict[Position, Settled]:
        return {}
