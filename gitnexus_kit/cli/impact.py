"""`gitnexus-kit impact`."""

from __future__ import annotations

import click

from gitnexus_kit.cli import common
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.impact import build, markdown, terminal
from gitnexus_kit.impact.report import Report

fail_on_option = click.option(
    "--fail-on",
    multiple=True,
    type=click.Choice(["broken", "untested"], case_sensitive=False),
    help="Exit 1 if the report has any. Repeatable.",
)


@click.command("impact", epilog=common.example("gitnexus-kit impact --base main --fail-on broken"))
@click.option("--base", metavar="REF", help="Compare with this.  [default: the default branch]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown"], case_sensitive=False),
    help="How to print it.  [default: text]",
)
@fail_on_option
def command(base: str | None, as_json: bool, form: str | None, fail_on: tuple[str, ...]) -> None:
    """Show what this branch changes, breaks and reaches."""
    form = common.chosen_format(as_json, form)
    repo = common.current_repo()
    report = build.report(indexes_in_use(repo, common.load_settings(repo))[0], base)
    if form == "json":
        common.print_json(report.as_json())
    elif form == "markdown":
        click.echo(markdown.render(report).encode(errors="replace"), nl=False)
    else:
        common.console().print(terminal.render(report), soft_wrap=False)
    exit_for(report, fail_on)


def exit_for(report: Report, fail_on: tuple[str, ...]) -> None:
    if any(getattr(report, finding) for finding in fail_on):
        raise SystemExit(1)
