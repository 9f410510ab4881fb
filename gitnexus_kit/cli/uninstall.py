"""`gitnexus-kit uninstall`."""

from __future__ import annotations

import os
from contextlib import nullcontext

import click

from gitnexus_kit import install
from gitnexus_kit.cli import dialog, user_wide
from gitnexus_kit.cli.common import current_repo, example
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.index_cache import project
from gitnexus_kit.install import interrupts, lock, plan, preview, record
from gitnexus_kit.install.workspace import apply_plan
from gitnexus_kit.state import known_checkouts, layout


@click.command("uninstall", epilog=example("gitnexus-kit uninstall --yes"))
@click.option("--user", is_flag=True, help="Take out what `init --user` put in.")
@click.option("--dry-run", is_flag=True, help="Print the diff and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
def command(user: bool, dry_run: bool, yes: bool) -> None:
    """Take out what `init` put in, and cached copies. The index stays."""
    if user:
        user_wide.uninstall(dry_run, yes)
        return
    repo = current_repo()
    with nullcontext() if dry_run else lock.for_command(repo, dialog.tell):
        done = _take_out(repo, dry_run, yes)
        # Also where nothing is wired: a refresh alone fills the cache.
        if not dry_run and (removed := project.forget(repo).entries):
            dialog.tell(f"Removed this project's indexes from the cache: {removed}.")
    if not done:
        return
    dialog.tell("Uninstalled. The index was left alone.")
    for problem in install.problems_of_other_worktrees(repo):
        dialog.tell(f"{problem}.")
    if os.path.isdir(layout.folder_of(repo)):
        place = record.shown(repo, layout.folder_of(repo))
        dialog.tell(f"This clone's history, and any settings that you wrote, are still in {place}.")


def _take_out(repo: Repo, dry_run: bool, yes: bool) -> bool:
    try:
        installed = record.load(repo)
    except record.DamagedRecordError as error:
        dialog.tell(f"Only hooks are taken out, and no MCP server entries, because {error}.")
        installed = None
    space = plan.uninstall(repo, installed)
    if not space.changes() and not os.path.exists(record.path_of(repo)):
        click.echo("gitnexus-kit is not installed here.")
        return False
    click.echo("\n".join([*preview.summary(space), ""]))
    for note in space.notes:
        dialog.tell(note)
    if dry_run:
        click.echo("\n".join([*preview.diff(space), "", "Dry run: nothing was changed."]))
        return False
    if dialog.can_ask() and not yes and not dialog.ask("Go ahead?", True):
        raise click.Abort
    with interrupts.deferred():
        apply_plan(space, lambda: plan.uninstall(repo, installed), keep_record=False)
        plan.remove_leftovers(space)
        known_checkouts.remove(repo.root)
    return True
