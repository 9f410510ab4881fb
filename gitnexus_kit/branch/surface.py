"""Whether an edit can have broken anything, told from the edited files alone.

Most turns and commits change only bodies. They are spared the analysis and its imports.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from gitnexus_kit.git.trees import Content
from gitnexus_kit.symbols.languages import family_of, is_asset, language_of

# With more, one has surely changed a definition, and reading them twice would cost time.
MOST_FILES = 50
# The `manifests` of analysis/rules/, which is slow to import. A test holds the two together.
_MANIFESTS = ("go.mod", "Cargo.toml", "package.json", "jsconfig.json", "pnpm-workspace.yaml")


class Versions(NamedTuple):
    path: str
    before: Content | None  # None for a file that is absent
    after: Content | None


def matters(path: str) -> bool:
    """Whether the file is code that can be outlined, or steers imports."""
    name = path.rpartition("/")[2]
    is_tsconfig = name.startswith("tsconfig") and name.endswith(".json")
    return bool(family_of(path)) or name in _MANIFESTS or is_tsconfig


def lost_assets(root: str, paths: Iterable[str]) -> set[str]:
    """Those that code may import, such as JSON, and that are not on the disk."""
    assets = filter(is_asset, paths)
    return {path for path in assets if not os.path.lexists(os.path.join(root, path))}


def may_break(files: Iterable[Versions], until: float) -> bool:
    """False only if each file offers to other code what it did before."""
    edited = [file for file in files if file.before != file.after]
    if not edited:
        return False
    from gitnexus_kit.symbols.outline import MOST_BYTES  # a turn without edits parses nothing
    from gitnexus_kit.symbols.parser_process import ParserProcess

    parser = ParserProcess()
    try:
        for path, before, after in edited:
            language = language_of(path)
            if not (language and isinstance(before, bytes) and isinstance(after, bytes)):
                return True
            if max(len(before), len(after)) > MOST_BYTES:
                return True
            # Half of what is left, so that the analysis still has time.
            if not parser.offer_same(language, before, after, (until - time.monotonic()) / 2):
                parser.hand_on(language)
                return True
    finally:
        parser.end()
    return False
