"""How the version of the project that is asked about differs from the disk."""

from __future__ import annotations

import os
from collections.abc import Iterable

from gitnexus_kit import text
from gitnexus_kit.analysis.project import Project, folder_of, join, stem_of
from gitnexus_kit.checkers import project_files
from gitnexus_kit.checkers.programs import Program
from gitnexus_kit.checkers.question import Question
from gitnexus_kit.checkers.texts import Text
from gitnexus_kit.git.trees import Content, Unread
from gitnexus_kit.model import KitError
from gitnexus_kit.symbols.languages import family_of, language_of

Contents = dict[str, Content | None]  # None for a file that this version lacks

_IGNORED_BY_GO = "//go:build ignore\n\npackage ignored\n"  # an empty file is a syntax error


def contents_of(project: Project, program: Program, paths: Iterable[str]) -> Contents:
    """Of those files that the checker reads."""
    contents: Contents = {}
    for path in paths:
        is_source = family_of(path) == program.family and language_of(path) != "component"
        if is_source or (program.reads_settings and project_files.may_steer(program.family, path)):
            contents[path] = None
    contents.update(project.scan(list(contents)))
    return contents


def overlays(root: str, family: str, contents: Contents) -> dict[str, str] | None:
    """The texts that a server must take in place of the disk's.

    A file that only the disk has is shown as empty, since the protocol cannot hide one.
    None if the versions differ in the project's settings, which a server reads for itself.
    """
    texts = {}
    for path, content in sorted(contents.items()):
        present = on_disk(root, path)
        if content == present or content is Unread.LINK:
            continue
        if not project_files.may_steer(family, path):
            empty = _IGNORED_BY_GO if family == "go" else ""
            texts[path] = Text(content).for_server if isinstance(content, bytes) else empty
        elif not project_files.steer_alike(path, content, present):
            return None
    return texts


def on_disk(root: str, path: str) -> Content | None:
    try:
        return text.read_bytes(os.path.join(root, path), text.MOST_SEARCHED_BYTES)
    except (OSError, KitError):
        return Unread.FAILED


def unseen_modules(question: Question) -> frozenset[str]:
    """The files that this version has and the disk lacks, if an import may not reach them."""
    absent = question.absent_files
    if question.program.family == "python":  # ty imports only what is on the disk
        return frozenset(absent)
    if question.program.family == "go":  # an import names a folder, and no file hides another
        return frozenset()
    emptied = set(map(_import_path, question.overlays.keys() - question.project_paths))
    return frozenset(path for path in absent if _import_path(path) in emptied)


def _import_path(path: str) -> str:
    """The same for `a/b.js`, `a/b.ts` and `a/b/index.ts`."""
    return join(folder_of(path), stem_of(path)).removesuffix("/index")
