"""Where a Python project keeps its packages and its libraries. Nothing is run to find out."""

from __future__ import annotations

import os
import sys
from collections import defaultdict

from gitnexus_kit.analysis.project import Project, folder_of, name_of, stem_of
from gitnexus_kit.state import files


def environment(root: str) -> str:
    """The active virtual environment, or else the checkout's. Empty if there is none."""
    in_checkout = [os.path.join(root, name) for name in (".venv", "venv")]
    for folder in (os.environ.get("VIRTUAL_ENV", ""), *in_checkout):
        if os.path.isabs(folder) and os.path.isfile(os.path.join(folder, "pyvenv.cfg")):
            return folder
    return ""


def library_folders(environment: str) -> list[str]:
    """To install or remove a package changes the stat data of one of these."""
    if not environment:
        return []
    folders = [os.path.join(environment, "Lib", "site-packages")]
    for name in files.names_in(os.path.join(environment, "lib")):
        if name.startswith("py"):
            folders.append(os.path.join(environment, "lib", name, "site-packages"))
    return folders


def top_level_names(project: Project) -> dict[str, set[str]]:
    """The modules and packages that lie in no package, each with the folders that hold one."""
    sources = [path for path in project.paths if path.endswith((".py", ".pyi"))]
    packages = {folder_of(path) for path in sources if path.endswith("/__init__.py")}
    holders = defaultdict(set)
    for module in (*sources, *packages):
        if folder_of(module) not in packages:
            holders[stem_of(module)].add(folder_of(module))
    return holders


def source_folders(root: str, project: Project) -> list[str]:
    """The `src` folders of a monorepo's members, which ty finds only once they are installed.

    They come first in its search, so one that shares a name with other code is left out.
    """
    if not any(folder.endswith("/src") for folder in project.folders):
        return []
    clear, ambiguous = set(), set()
    for name, holders in top_level_names(project).items():
        if len(holders) == 1 and name not in sys.stdlib_module_names:
            clear |= holders
        else:
            ambiguous |= holders
    chosen = [folder for folder in clear - ambiguous if name_of(folder) == "src"]
    return sorted(filter(os.path.isdir, (os.path.join(root, folder) for folder in chosen)))
