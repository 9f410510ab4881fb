"""`gitnexus-kit ci`: all that the GitHub Action does."""

from __future__ import annotations

import os
from typing import Any

import click

from gitnexus_kit import engines
from gitnexus_kit.cli import common, dialog
from gitnexus_kit.cli.impact import exit_for, fail_on_option
from gitnexus_kit.cli.refresh import run_in_foreground
from gitnexus_kit.engines import commands
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness.index import GuardedIndex, indexes_in_use
from gitnexus_kit.git import history
from gitnexus_kit.impact import build, markdown
from gitnexus_kit.impact.github import PullRequest
from gitnexus_kit.index_cache import shelf
from gitnexus_kit.model import KitError
from gitnexus_kit.quickjson import table
from gitnexus_kit.state import files
from gitnexus_kit.text import count, printable


@click.command("ci", epilog=common.example("gitnexus-kit ci --fail-on broken"))
@fail_on_option
def command(fail_on: tuple[str, ...]) -> None:
    """On GitHub Actions: index the default branch, or report on a pull request."""
    token = os.environ.pop("GITHUB_TOKEN", "")  # no program that the kit starts needs it
    if not (event := files.read_json(os.environ.get("GITHUB_EVENT_PATH", ""))):
        raise KitError("GITHUB_EVENT_PATH names no event; this command is for GitHub Actions")
    repo = common.current_repo()
    index = indexes_in_use(repo, common.load_settings(repo))[0]
    default = f"refs/heads/{table(event, 'repository').get('default_branch')}"
    if pull_request := table(event, "pull_request"):
        _report(index, pull_request, token, fail_on)
    elif os.environ.get("GITHUB_REF") == default:
        _store(index)
    else:
        click.echo(
            "This is neither the default branch nor a pull request, so there is nothing to do."
        )


def _install_engine(index: GuardedIndex) -> None:
    if not commands.find(index.repo, index.engine, index.settings):
        engines.indexer_of(index.name).install(dialog.tell)


def _store(index: GuardedIndex) -> None:
    _install_engine(index)
    options = RunOptions(embeddings=False)
    if not run_in_foreground(index.repo, index.settings, [index.engine], options):
        raise SystemExit(1)
    _append("GITHUB_OUTPUT", "stored=true\n")


def _report(
    index: GuardedIndex, event: dict[str, Any], token: str, fail_on: tuple[str, ...]
) -> None:
    if shelf.paths(index.name):  # an entry is restored only for the version that made it
        _install_engine(index)
    base = table(event, "base")
    branch = f"origin/{base.get('ref')}"
    report = build.report(
        index, branch if history.commit_of(index.repo, branch) else str(base.get("sha"))
    )
    body = markdown.render(report)
    _append("GITHUB_STEP_SUMMARY", body)
    # The report stays out of the log, where a line of it could pass for a workflow command.
    changed = count(len(report.symbols), "changed definition")
    click.echo(f"{changed}, {count(len(report.broken), 'broken use')}.")
    api = f"{os.environ.get('GITHUB_API_URL')}/repos/{os.environ.get('GITHUB_REPOSITORY')}"
    try:
        if token:
            PullRequest(api, int(event["number"]), token).comment(body)
    except KitError as error:
        click.echo(f"The report is only in the job summary, because {printable(str(error))}.")
    exit_for(report, fail_on)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(text)
