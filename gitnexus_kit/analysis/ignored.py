"""The paths that a project keeps out of git. A file may be there, or be built there, unseen."""

from __future__ import annotations

from collections.abc import Iterable

from gitnexus_kit.analysis.project import Project, folder_of, join, upwards

IGNORE_FILE = ".gitignore"


def any_ignored(project: Project, paths: Iterable[str]) -> bool:
    return any(_is_ignored(project, path) for path in paths)


def _is_ignored(project: Project, path: str) -> bool:
    from pathspec import GitIgnoreSpec  # few changes get this far

    for folder in upwards(folder_of(path)):  # the nearest file decides
        spec = GitIgnoreSpec([], backend="simple")
        for line in project.text(join(folder, IGNORE_FILE)).splitlines():
            try:
                spec += GitIgnoreSpec.from_lines([line], backend="simple")
            except ValueError:  # git passes over such a line too
                continue
        verdict = spec.check_file(path.removeprefix(f"{folder}/")).include
        if verdict is not None:
            return verdict
    return False
