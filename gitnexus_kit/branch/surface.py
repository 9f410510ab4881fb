"""Whether an edit can have broken anything, told from the edited files alone.

Most turns and commits change only bodies. They are spared the analysis and its imports.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import Content
from gitnexus_kit.symbols.languages import family_of

# With more, one has surely changed a definition, and reading them twice would cost time.
MOST_FILES = 50
# The `manifests` of analysis/rules/, which is slow to import. A test holds the two together.
_MANIFESTS = ("go.mod", "Cargo.toml", "package.json", "jsconfig.json")


class Versions(NamedTuple):
    path: str
    before: Content | None  # None for a file that is absent
    after: Content | None


def matters(path: str) -> bool:
    """Whether the file is code that can be outlined, or steers imports."""
    name = path.rpartition("/")[2]
    is_tsconfig = name.startswith("tsconfig") and name.endswith(".json")
    return bool(family_of(path)) or name in _MANIFESTS or is_tsconfig


def may_break(repo: Repo, files: Iterable[Versions], until: float) -> bool:
    """False only if each file offers to other code what it did before."""
    edited = [file for file in files if file.before != file.after]
    if not edited:
        return False
    from gitnexus_kit.symbols import offers  # a turn without edits parses nothing
    from gitnexus_kit.symbols.outlines import Outliner

    with Outliner(repo, until) as outliner:
        for path, before, after in edited:
            if not (isinstance(before, bytes) and isinstance(after, bytes)):
                return True
            if not offers.are_same(outliner.outline(path, before), outliner.outline(path, after)):
                return True
    return False
