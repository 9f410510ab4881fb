"""Where the imports of a Go project lead on this machine, for the kit's checker."""

from __future__ import annotations

import os
import re
from typing import Any

from gitnexus_kit.analysis.project import Project, folder_of, join
from gitnexus_kit.analysis.rules import go_modules
from gitnexus_kit.checkers.go_checker import Toolchain
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote

_CAPITAL = re.compile("[A-Z]")


def of(project: Project, toolchain: Toolchain) -> dict[str, Any]:
    """As `layout` in gotypes/project.go. Raises KitError if the project needs a newer Go."""
    sources = {path: project.text(path) for path in project.manifests(go_modules.MANIFEST)}
    modules = go_modules.Modules(project)
    by_module = {}
    for path, source in sources.items():
        needed = go_modules.language_version(source)
        if not toolchain.can_read(needed) and "testdata" not in path.split("/"):
            raise KitError(
                f"{quote(path)} needs Go {quote(needed)}, and the checker was built with "
                f"{toolchain.version}; put a newer Go on PATH and run `gitnexus-kit init`"
            )
        root = folder_of(path)
        is_vendored = join(root, "vendor", "modules.txt") in project.paths
        libraries = {} if is_vendored else _downloaded(source, toolchain.module_cache)
        by_module[root or "."] = libraries | modules.folders_for(root)
    return {"standard": os.path.join(toolchain.root, "src"), "modules": by_module}


def _downloaded(go_mod: str, module_cache: str) -> dict[str, str]:
    """Since Go 1.17, a go.mod lists every library that the build takes, with its version."""
    folders = {}
    for address, release in go_modules.libraries(go_mod).items():
        # So the cache tells names apart on a disk that ignores letter case.
        name = _CAPITAL.sub(lambda capital: f"!{capital[0].lower()}", release)
        folder = os.path.join(module_cache, name)
        if os.path.isdir(folder):
            folders[address] = folder
    return folders
