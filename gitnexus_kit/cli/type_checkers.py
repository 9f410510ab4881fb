"""Provides the kit's own checkers, for the commands that a person runs and that may download."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gitnexus_kit.checkers import go_checker, programs, typescript
from gitnexus_kit.cli import dialog
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import WorkingTree
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings


class Lacking(NamedTuple):
    plan: str
    question: str
    provide: Callable[[Callable[[str], None]], None]


_TYPESCRIPT = Lacking(
    f"TypeScript {typescript.VERSION}, to be installed",
    f"Install TypeScript {typescript.VERSION}, to find callers?",
    typescript.provide,
)
_GO = Lacking(
    f"{go_checker.NAME}, to be built with your Go",
    "Build the checker for Go, to find broken uses?",
    go_checker.provide,
)


def lacking(repo: Repo | None, settings: Settings) -> list[Lacking]:
    """Without a repository, those that any could need."""
    try:
        paths: Iterable[str] = WorkingTree(repo.root).paths if repo else ["any.ts", "any.go"]
    except KitError:
        return []  # the command's own work names what is wrong with git
    needed = {programs.for_errors(path, settings) for path in paths}
    checkers = []
    if "typescript" in needed and not typescript.find():
        checkers.append(_TYPESCRIPT)
    if go_checker.NAME in needed and go_checker.is_due():
        checkers.append(_GO)
    return checkers


def provide(repo: Repo, settings: Settings) -> None:
    for checker in lacking(repo, settings):
        checker.provide(dialog.tell)
