"""Whether an engine may write its index here. A branch can commit links and files in its place."""

from __future__ import annotations

import os
from collections.abc import Callable

from gitnexus_kit import symlinks
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.git import commands, tracked_links
from gitnexus_kit.git.repo import Repo, require_work_tree
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files
from gitnexus_kit.text import name_some, quote


class NeedsPerson(KitError):
    """No failure: a foreground refresh would work."""


class NeedsConsent(NeedsPerson):
    """The run would drop a part of the index, which the user must agree to."""


class Watch:
    """Repeats a check whenever git's index has changed, as a checkout or a removal does."""

    def __init__(self, repo: Repo, check: Callable[[], None]) -> None:
        self._index, self._check = os.path.join(repo.git_dir, "index"), check
        self._passed: tuple[int, ...] | None = None

    def __call__(self) -> None:
        try:
            seen = files.stat_data(os.stat(self._index))
        except OSError:
            seen = (os.path.isdir(os.path.dirname(self._index)),)
        if seen != self._passed:
            self._check()
            self._passed = seen


def vet(repo: Repo, engine: Engine, unattended: bool) -> None:
    """Raises KitError unless an indexing run may start, or go on."""
    if repo.distrust:
        raise KitError(repo.distrust)
    if not os.path.isdir(repo.git_dir):
        raise KitError("the checkout has been removed")
    require_work_tree(repo)
    refuse_links(repo, engine)
    # An engine would read a device such as /dev/zero until memory ran out.
    devices = [path for path in engine.inputs(repo) if _is_device(path)]
    if link := tracked_links.find(repo.root, *devices):
        raise KitError(f"{quote(link)} is a link that git tracks, and it leads to a device")
    if unattended and (why := needs_person(repo, engine)):
        raise NeedsPerson(why)


def needs_person(repo: Repo, engine: Engine) -> str:
    if tracked := committed(repo, engine):
        return (
            f"git tracks {name_some(tracked, 3)}, and an unattended run changes no tracked "
            "file; run `gitnexus-kit refresh`"
        )
    return engine.needs_person(repo)


def refuse_links(repo: Repo, engine: Engine) -> None:
    """For every start of the engine: its queries and its server write beside the index too."""
    tracked_links.refuse(repo.root, *engine.outputs(repo))


def committed(repo: Repo, engine: Engine) -> list[str]:
    """The tracked files that a run may rewrite. Tracked links are left to `refuse_links`."""
    rewritten = []
    for output in map(os.path.realpath, engine.outputs(repo)):
        inside = os.path.join(output, "")
        checkout = symlinks.checkout_around(inside)  # the folder may be a submodule
        if checkout and symlinks.is_inside(repo.root, inside):
            for name in commands.tracked_under(checkout, os.path.relpath(output, checkout)):
                path = os.path.join(checkout, name)
                if not os.path.islink(path) and engine.rewrites(repo, path):
                    rewritten.append(os.path.relpath(path, repo.root).replace(os.sep, "/"))
    return rewritten


def _is_device(path: str) -> bool:
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special and os.path.realpath(path) != os.devnull
