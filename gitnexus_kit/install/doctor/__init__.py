"""Checks an installation by running it. Only commands that the kit itself wrote are run."""

from __future__ import annotations

from collections.abc import Iterator

from gitnexus_kit import install, notes
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import record, user_wide
from gitnexus_kit.install.doctor import (
    checker_checks,
    codex,
    engine_checks,
    git_checks,
    history,
    host_checks,
    ownership,
)
from gitnexus_kit.install.doctor.check import Check, failed, passed, skipped
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.install.wired import RUN_INIT, environment_problem, version_problem
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import quote


def examine(repo: Repo, settings: Settings) -> Iterator[Check]:
    for problem in settings.problems:
        yield failed("settings", problem, "correct it; until then the last good settings apply")
    for key in settings.unknown:
        yield failed("settings", key, "correct it, or upgrade the kit; the other keys apply")
    if not settings.mistakes:
        yield passed("settings", "no problems")
    yield from _notes(repo)
    for_user = None
    try:
        for_user = user_wide.installed()
        installed = record.load(repo)
    except KitError as error:
        yield Check.of_problem("install", str(error))
        installed = None
    else:
        yield from _installation(installed or for_user)
    for warning in install.content_warnings(repo):
        yield Check.of_problem("wired files", warning, "warn")
    yield ownership.state_and_indexes(repo, settings)
    yield from engine_checks.engines_in_use(repo, settings, installed)
    yield from checker_checks.type_checkers(repo, settings)
    if for_user:
        yield from host_checks.user_hooks(repo, for_user)
    if installed is None:
        yield skipped("hooks", "this checkout has no usable install record")
    else:
        yield from host_checks.hooks(repo, settings, installed)
        if "codex" in installed.hosts:
            yield codex.approval(repo)
        yield from git_checks.hooks(repo, installed)
        yield from engine_checks.mcp_servers(repo, installed)
    yield history.recent_errors(repo)


def _notes(repo: Repo) -> Iterator[Check]:
    problems = notes.problems(repo)
    for problem in problems:
        yield failed("notes", problem, "correct or delete the note")
    if not problems:
        yield passed("notes", "no problems")


def _installation(installed: InstallRecord | None) -> Iterator[Check]:
    if installed is None:
        yield failed("install", "the kit is not installed in this checkout", RUN_INIT)
    elif problem := environment_problem(installed) or version_problem(installed):
        yield Check.of_problem("install", problem)
    else:
        yield passed("install", f"version {installed.kit_version} in {quote(installed.programs)}")
