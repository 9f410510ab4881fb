"""The state of the files that a checker reads. What it said holds for as long as that does."""

import os
import time
from collections import deque
from typing import NamedTuple

from gitnexus_kit.analysis.project import Project
from gitnexus_kit.checkers import project_files, python_layout
from gitnexus_kit.checkers.programs import Program
from gitnexus_kit.model import KitError
from gitnexus_kit.state import stats
from gitnexus_kit.state.stats import Signature
from gitnexus_kit.symbols.languages import LANGUAGES

# Folders that hold none of the project's files, such as `dist`, are looked into up to this many
# entries. With more, what a checker said is only kept for a while.
MOST_OTHER_ENTRIES = 10_000
_WHILE_SECONDS = 300
# A package manager rewrites one of these whenever it changes `node_modules`.
_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")


class DiskState(NamedTuple):
    sources: dict[str, Signature]  # a running server is told of changes to these
    surroundings: dict[str, Signature]  # the program, its settings and the libraries

    @property
    def is_settled(self) -> bool:
        """False while a file is so new that it could change again unnoticed."""
        return None not in self.sources.values() and None not in self.surroundings.values()


def look(root: str, program: Program, project: Project, until: float) -> DiskState:
    """A checker reads ignored files too, so the project's list is not enough.

    It reads no file. Raises KitError if there are too many to look at by `until`.
    """
    began = time.time_ns()
    endings = _source_endings(program.family)
    state = DiskState(sources={}, surroundings={})
    watched = [
        program.argv[0],
        *python_layout.library_folders(program.variables.get("VIRTUAL_ENV", "")),
    ]
    waiting, other_entries = deque([""]), 0
    while waiting:
        if time.monotonic() > until:
            raise KitError("time ran out while the files were being listed")
        folder = waiting.popleft()
        is_projects = not folder or folder in project.folders
        if not is_projects and other_entries > MOST_OTHER_ENTRIES:
            state.surroundings["unseen folders"] = (int(time.time() // _WHILE_SECONDS),)
            continue
        entries = _entries(os.path.join(root, folder))
        if not is_projects:
            other_entries += len(entries)
            if "pyvenv.cfg" in entries and program.family == "python":
                watched += python_layout.library_folders(os.path.join(root, folder))
            if not entries.keys().isdisjoint(("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")):
                continue
        for name, entry in entries.items():
            path = f"{folder}/{name}" if folder else name
            if name == "node_modules":
                if program.family == "javascript":
                    watched += [entry.path, *(os.path.join(entry, x) for x in _INSTALL_RECORDS)]
            elif entry.is_dir(follow_symlinks=False):
                is_hidden = name.startswith(".") or name == "__pycache__"
                if not is_hidden or path in project.folders:
                    waiting.append(path)
            elif project_files.is_settings_file(program.family, name):
                watched.append(entry.path)
            elif name.lower().endswith(endings):
                state.sources[path] = _signature(entry.path, began)
    for path in watched:
        state.surroundings[path] = _signature(path, began)
    return state


def _source_endings(family: str) -> tuple[str, ...]:
    extensions = ["json"] if family == "javascript" else []
    for language in LANGUAGES.values():
        if language.family == family:
            extensions += language.extensions.split()
    return tuple(f".{extension}" for extension in extensions)


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return dict(sorted((entry.name, entry) for entry in entries))
    except OSError:
        return {}  # nor can the checker read it


def _signature(path: str, began: int) -> Signature:
    try:
        return stats.trusted(stats.of_path(path), began)
    except OSError:
        return ()
