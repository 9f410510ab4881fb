from __future__ import annotations

import click

from gitnexus_kit import install
from gitnexus_kit.cli import common
from gitnexus_kit.refresh import worktrees
from gitnexus_kit.reports import status


@click.command("status", epilog=common.example("gitnexus-kit status --check"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option("--check", is_flag=True, help="Exit 1 unless every index is fresh.")
def command(as_json: bool, check: bool) -> None:
    """Show whether the index matches your files."""
    repo = common.current_repo()
    settings = common.load_settings(repo)
    worktrees.forget_removed(repo, settings)
    problems = [
        *install.wiring_problems(repo, settings),
        *install.content_warnings(repo),
        *status.ignore_file_problems(repo),
    ]
    document = status.document(repo, settings, problems)
    if as_json:
        common.print_json(document)
    else:
        common.console().print(status.render(document))
        for problem in problems:
            click.echo(f"Warning: {problem}", err=True)
    if check and any(engine["state"] != "fresh" for engine in document["engines"]):
        raise SystemExit(1)
