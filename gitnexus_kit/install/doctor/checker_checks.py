"""Starts each type checker that the checkout needs, and asks it one question."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from importlib import metadata

from gitnexus_kit.analysis.project import Files, Project
from gitnexus_kit.checkers import go_checker, programs, trial, typescript
from gitnexus_kit.checkers.programs import Program
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import WorkingTree
from gitnexus_kit.install.doctor.check import Check, failed, passed, skipped, warned
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.settings.ranges import RANGES
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.text import quote

_PARSING_SECONDS = 600
_SPARE_TIME = 1.5  # a question takes longer than the trial, which asks about one name


def type_checkers(repo: Repo, settings: Settings) -> Iterator[Check]:
    try:
        tree = WorkingTree(repo.root)
        paths = sorted(tree.paths)
    except KitError as error:
        yield skipped("type checkers", str(error))
        return
    by_language = defaultdict(list)
    for path in paths:
        for language in programs.all_for(path, settings):
            by_language[language].append(path)
    with Outliner(None, time.monotonic() + _PARSING_SECONDS) as outliner:
        project = Project(paths, Files(tree.read, outliner))
        for language in dict.fromkeys((*programs.BUILT_IN, *settings.type_checkers)):
            if settings.type_checkers.get(language) != []:
                yield _check(repo, settings, project, language, by_language[language])
            elif language in programs.BUILT_IN:
                yield skipped(f"{language} checker", "it is off in `typeCheckers`")
        if go_paths := by_language[go_checker.NAME]:
            yield _check(repo, settings, project, go_checker.NAME, go_paths)


def _check(
    repo: Repo, settings: Settings, project: Project, language: str, paths: list[str]
) -> Check:
    name = f"{language} checker"
    try:
        program = programs.find(language, repo.root, settings, project)
    except KitError as error:
        if not paths:
            return passed(name, "not installed, and no file here needs it")
        # The kit does without its own. One that the user has named is a mistake in the settings.
        is_named = language in settings.type_checkers
        return Check.of_problem(name, str(error), "fail" if is_named else "warn")
    title = _title(program)
    if not paths:
        return passed(name, f"{title}; no file here needs it")
    try:
        seconds = trial.seconds_to_answer(repo.root, program, project, paths[len(paths) // 2])
    except KitError as error:
        fix = f"name another command for {language} in `typeCheckers`, or `off`"
        if language == go_checker.NAME:
            fix = "set `go` to `off` in `typeCheckers`"
        return failed(name, f"{title} {error}", fix)
    detail = f"{title} starts and answers in {seconds:.1f} s"
    if seconds <= settings.type_check_seconds:
        return passed(name, detail)
    enough = min(math.ceil(seconds * _SPARE_TIME), RANGES["typeCheckSeconds"].most)
    return warned(
        name,
        f"{detail}, and a hook waits only {settings.type_check_seconds:g} s",
        f"set `typeCheckSeconds: {enough}`, or use `gitnexus-kit mcp`, which keeps it running",
    )


def _title(program: Program) -> str:
    if not program.is_own:
        return quote(program.name)
    if program.family == "go":
        return program.name
    if program.family == "python":
        return f"ty {metadata.version('ty')}"
    return f"TypeScript {typescript.VERSION}"
