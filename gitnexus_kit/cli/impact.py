"""`gitnexus-kit impact`."""

from __future__ import annotations

import click

from gitnexus_kit.branch import sides, unchecked
from gitnexus_kit.cli import common
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.impact import build, markdown, terminal
from gitnexus_kit.impact.report import Report, Tested
from gitnexus_kit.model import KitError
from gitnexus_kit.text import count

fail_on_option = click.option(
    "--fail-on",
    multiple=True,
    type=click.Choice(["broken", "untested"], case_sensitive=False),
    help="Exit 1 if the report has any, or could not look for them. Repeatable.",
)
skip_option = click.option(
    "--skip",
    multiple=True,
    metavar="GLOB",
    help="Do not fail because these files could not be checked. Repeatable.",
)


@click.command("impact", epilog=common.example("gitnexus-kit impact --base main --fail-on broken"))
@click.option("--base", metavar="REF", help="Compare with this.  [default: the default branch]")
@click.option("--head", metavar="REF", help="Report on this commit.  [default: the working tree]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown"], case_sensitive=False),
    help="How to print it.  [default: text]",
)
@fail_on_option
@skip_option
def command(
    base: str | None,
    head: str | None,
    as_json: bool,
    form: str | None,
    fail_on: tuple[str, ...],
    skip: tuple[str, ...],
) -> None:
    """Show what this branch changes, breaks and reaches."""
    form = common.chosen_format(as_json, form)
    repo = common.current_repo()
    git_repo.require_work_tree(repo)
    if sides.is_framework_hook() and not head:
        compared = sides.of_framework_hook(repo, base)
    else:
        compared = sides.of_branch(repo, base, head)
    report = build.report(indexes_in_use(repo, common.load_settings(repo))[0], compared, skip)
    if form == "json":
        common.print_json(report.as_json())
    elif form == "markdown":
        click.echo(markdown.render(report).encode(errors="replace"), nl=False)
    else:
        common.console().print(terminal.render(report), soft_wrap=False)
    if files := report.may_hide(fail_on):
        lines = [
            "--fail-on cannot pass, because these files could not be checked.",
            *unchecked.sentences(files),
            "Mend them, or check them yourself and name them with --skip GLOB.",
        ]
        raise KitError("\n".join(lines))
    exit_for(report, fail_on)


def exit_for(report: Report, fail_on: tuple[str, ...]) -> None:
    if any(getattr(report, finding) for finding in fail_on):
        raise SystemExit(1)
    if "untested" in fail_on and (unknown := report.with_tested(Tested.UNKNOWN)):
        raise KitError(
            f"--fail-on untested cannot pass: for {count(len(unknown), 'definition')}, a test may "
            "be hidden by files that could not be searched. The report names them; "
            "add a test, or check those files yourself and skip them"
        )
    if "untested" in fail_on and report.may_lack_untested:
        raise KitError(
            "--fail-on untested cannot pass without an index of this branch or its base; "
            "check the branch out and run `gitnexus-kit refresh`"
        )
