"""`gitnexus-kit ci`: all that the GitHub Action does."""

from __future__ import annotations

import os
import platform
from typing import Any

import click

from gitnexus_kit import engines
from gitnexus_kit.branch import sides
from gitnexus_kit.checkers import typescript
from gitnexus_kit.cli import common, dialog, type_checkers
from gitnexus_kit.cli.impact import exit_for, fail_on_option, skip_option
from gitnexus_kit.cli.refresh import run_in_foreground
from gitnexus_kit.documents import table_at
from gitnexus_kit.engines import commands
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness.index import GuardedIndex, indexes_in_use
from gitnexus_kit.git import history
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.impact import build, markdown, workflow_commands
from gitnexus_kit.impact.github import PullRequest
from gitnexus_kit.impact.report import Report
from gitnexus_kit.index_cache import shelf
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, user
from gitnexus_kit.text import count, printable


@click.command("ci", epilog=common.example("gitnexus-kit ci --fail-on broken"))
@fail_on_option
@skip_option
@click.option("--cache-places", is_flag=True, help="Only give the job what it is to cache.")
def command(fail_on: tuple[str, ...], skip: tuple[str, ...], cache_places: bool) -> None:
    """On GitHub Actions: index the default branch, or report on a pull request."""
    token = os.environ.pop("GITHUB_TOKEN", "")  # no program that the kit starts needs it
    if not (event := files.read_json(os.environ.get("GITHUB_EVENT_PATH", ""))):
        raise KitError("GITHUB_EVENT_PATH names no event; this command is for GitHub Actions")
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise KitError(
            "pull_request_target checks out the base and not the pull request; "
            "run this workflow on pull_request"
        )
    repo = common.current_repo()
    index = indexes_in_use(repo, common.load_settings(repo))[0]
    default_branch = table_at(event, "repository").get("default_branch")
    if cache_places:
        _give_cache_places(index)
    elif pull_request := table_at(event, "pull_request"):
        report = _report(index, _sides_of(index.repo, pull_request), skip)
        _comment(report, int(pull_request["number"]), token)
        _exit_for(report, fail_on)
    elif os.environ.get("GITHUB_REF") == f"refs/heads/{default_branch}":
        _store(index)
    elif fail_on:  # a merge queue or another branch, on which the job must not pass unseen
        compared = sides.of_branch(repo, f"origin/{default_branch}")
        _exit_for(_report(index, compared, skip), fail_on)
    else:
        click.echo(
            "This is neither the default branch nor a pull request, so there is nothing to do."
        )


def _give_cache_places(index: GuardedIndex) -> None:
    """The folders differ by system. An engine in Python lasts only as long as its interpreter."""
    version = engines.indexer_of(index.name).version
    runs_with = f"python-{platform.python_version()}-typescript-{typescript.VERSION}"
    outputs = {
        "indexes": shelf.folder(),
        "engines": user.cache_path("engines"),
        "engine-key": f"{index.name}-{version}-{runs_with}",
    }
    for name, value in outputs.items():
        _append("GITHUB_OUTPUT", f"{name}={value}\n")


def _install_engine(index: GuardedIndex) -> None:
    if not commands.find(index.repo, index.engine, index.settings):
        engines.indexer_of(index.name).install(dialog.tell)


def _store(index: GuardedIndex) -> None:
    _install_engine(index)
    options = RunOptions(embeddings=False)
    if not run_in_foreground(index.repo, index.settings, [index.engine], options):
        raise SystemExit(1)
    _append("GITHUB_OUTPUT", "stored=true\n")


def _sides_of(repo: Repo, pull_request: dict[str, Any]) -> sides.Sides:
    base = table_at(pull_request, "base")
    branch = f"origin/{base.get('ref')}"
    compared = sides.of_branch(
        repo, branch if history.commit_of(repo, branch) else str(base.get("sha"))
    )
    tip = table_at(pull_request, "head").get("sha")
    if tip and not history.is_in_head(repo, str(tip)):
        raise KitError(
            "the checkout does not hold this pull request's last commit; "
            "use actions/checkout with `fetch-depth: 0` and without `ref`"
        )
    return compared


def _report(index: GuardedIndex, compared: sides.Sides, skip: tuple[str, ...]) -> Report:
    if shelf.paths(index.name):  # an entry is restored only for the version that made it
        _install_engine(index)
    type_checkers.provide(index.repo, index.settings)
    report = build.report(index, compared, skip)
    _append("GITHUB_STEP_SUMMARY", markdown.render(report))
    # The report itself stays out of the log, where a line of it could pass for a workflow command.
    for line in workflow_commands.for_broken_uses(report):
        click.echo(line.encode(errors="replace"))
    changed = count(len(report.symbols), "changed definition")
    click.echo(f"{changed}, {count(len(report.broken), 'broken use')}.")
    return report


def _comment(report: Report, number: int, token: str) -> None:
    if not token:
        return
    api, repository = os.environ.get("GITHUB_API_URL", ""), os.environ.get("GITHUB_REPOSITORY", "")
    try:
        PullRequest(api, repository, number, token).comment(markdown.render(report))
    except KitError as error:
        click.echo(f"The report is only in the job summary, because {printable(str(error))}.")


def _exit_for(report: Report, fail_on: tuple[str, ...]) -> None:
    if paths := {file.path for file in report.may_hide(fail_on)}:
        raise KitError(
            f'{count(len(paths), "file")} could not be checked; see "Left out" in the job summary. '
            "Mend them, or check them yourself and name them in the Action's `skip` input."
        )
    exit_for(report, fail_on)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(text)
