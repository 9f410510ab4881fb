"""Installs the kit's TypeScript, for the commands that a person runs and that may download."""

from __future__ import annotations

from collections.abc import Iterable

from gitnexus_kit.checkers import programs, typescript
from gitnexus_kit.cli import dialog
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import WorkingTree
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings


def lacks_typescript(repo: Repo | None, settings: Settings) -> bool:
    """Without a repository, whether any could need it."""
    if "typescript" in settings.type_checkers or typescript.find():
        return False
    try:
        paths: Iterable[str] = WorkingTree(repo.root).paths if repo else ["any.ts"]
    except KitError:
        return False  # the command's own work names what is wrong with git
    return any(programs.language_for(path, settings) == "typescript" for path in paths)


def provide(repo: Repo, settings: Settings) -> None:
    if lacks_typescript(repo, settings):
        typescript.provide(dialog.tell)
