"""What installing, serving and refreshing need from an engine. Never on the guard's path."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files
from gitnexus_kit.symbols.table import Symbols
from gitnexus_kit.trust.refusals import Refusal

Report = Callable[[str], None]


@dataclass(frozen=True)
class Invocation:
    """A program to run in the checkout's root. A variable set to None is removed."""

    argv: list[str]
    env: dict[str, str | None] = field(default_factory=dict)
    folder: str | None = None  # to run it there instead
    is_background: bool = False  # at low priority
    # Like `env`, but these may hold a secret, so they go into no file of a repository.
    private_env: dict[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class RunOptions:
    full: bool = False
    pdg: bool = False
    embeddings: bool = True
    embeddings_asked: bool = False  # although they were declined before
    may_download: bool = False  # what embeddings need; the user has said so
    unattended: bool = False  # no download, no install, no endpoint that is new to the user
    is_background: bool = False  # no one waits for it
    while_serving: bool = False  # queries go on meanwhile
    vectors: str = ""  # extend or replace: the user's word on those that are stored
    may_drop: bool = False  # what of the index the kit cannot build again
    work_expected: bool = False  # the kit knows that the index lacks something


@dataclass(frozen=True)
class Run:
    invocation: Invocation
    embeds: bool = False
    notices: tuple[str, ...] = ()  # to be said before it starts
    preparation: Invocation | None = None  # to be run first; if it fails, the run says why
    follow_up: Invocation | None = None  # to be run after it has succeeded
    afterwards: Callable[[], None] | None = None  # the kit's own last step, after a success
    explanations: dict[str, str] = field(default_factory=dict)  # by a sign in its last words
    # Files that the engine obeys, with their stat data as vetted. If one moves, the run is stopped.
    vetted: dict[str, tuple[int, ...]] = field(default_factory=dict)


def variables_set(names: tuple[str, ...]) -> dict[str, str | None]:
    """Those of these variables that have a value here, to hand on to a server."""
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def how_to_allow(download: str) -> str:
    return f"they need {download}, which `gitnexus-kit refresh --embeddings` downloads"


def stat_data(path: str) -> tuple[int, ...]:
    try:
        return files.stat_data(os.stat(path))
    except OSError:
        return ()


class Indexer(Protocol):
    """A `command` is the words that start the engine's command line."""

    version: str  # the pinned one
    licence_notice: str  # empty if users need not be told

    def find(self, repo: Repo) -> list[str] | None:
        """The install that built the index, else one on PATH, else the kit's own."""

    def install(self, report: Report) -> list[str]:
        """Downloads the pinned version into the user's cache."""

    def objection(self, command: list[str]) -> str:
        """Why this install would run a branch's code, with the fix; empty if it would not."""

    def refusals(self, repo: Repo) -> list[Refusal]:
        """What the checkout's files ask of the engine and do not get."""

    def warnings(self, command: list[str]) -> list[str]:
        """What is wrong with this install or its runtime, each with its fix."""

    def embedding_download(self, repo: Repo, command: list[str]) -> str:
        """What a run that embeds would download first, with its size; empty if nothing."""

    def server(self, repo: Repo, command: list[str]) -> Invocation:
        """The engine's stdio MCP server."""

    def is_busy(self, repo: Repo) -> bool:
        """Whether a run that the kit did not start, such as the engine's own hook, is writing."""

    def plan(self, repo: Repo, command: list[str], index: IndexInfo, options: RunOptions) -> Run:
        """One indexing run. Raises KitError if it cannot be done within `options`."""

    def symbols(self, repo: Repo, command: list[str]) -> Symbols:
        """What this checkout's graph holds. Downloads nothing; raises KitError if it fails."""

    def resolution_digests(self, repo: Repo, digests: dict[str, str]) -> dict[str, str]:
        """Digests of the files on disk whose change calls for a full rebuild, by path."""

    def resolution_digest(self, path: str, content: bytes) -> str:
        """What `resolution_digests` would give for an indexed file with this content."""
