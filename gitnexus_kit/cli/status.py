from __future__ import annotations

from typing import Any

import click

from gitnexus_kit import install
from gitnexus_kit import settings as settings_module
from gitnexus_kit.cli import common
from gitnexus_kit.git.repo import require_work_tree
from gitnexus_kit.refresh import worktrees
from gitnexus_kit.reports import checkouts, status


@click.command("status", epilog=common.example("gitnexus-kit status --check"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option("--check", is_flag=True, help="Exit 1 unless every index is fresh.")
@click.option("--all", "everywhere", is_flag=True, help="Every checkout that is known here.")
def command(as_json: bool, check: bool, everywhere: bool) -> None:
    """Show whether the index matches your files."""
    documents = _show_all(as_json) if everywhere else [_show_this(as_json)]
    states: set[str] = set()
    for document in documents:
        states.update(index["state"] for index in document["engines"])
    if check and states != {"fresh"}:  # also when no checkout is known: nothing was checked
        raise SystemExit(1)


def _show_all(as_json: bool) -> list[dict[str, Any]]:
    documents = [
        {"repository": repo.root, **status.document(repo, settings_module.load(repo), [])}
        for repo in checkouts.known()
    ]
    if as_json:
        common.print_json({"schemaVersion": status.SCHEMA_VERSION, "checkouts": documents})
    else:
        common.console().print(status.render_all(documents))
    return documents


def _show_this(as_json: bool) -> dict[str, Any]:
    repo = common.current_repo()
    require_work_tree(repo)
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
    return document
