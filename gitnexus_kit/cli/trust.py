"""`gitnexus-kit trust`."""

from __future__ import annotations

import click

from gitnexus_kit import engines
from gitnexus_kit import settings as settings_module
from gitnexus_kit.cli import common, dialog
from gitnexus_kit.model import KitError
from gitnexus_kit.trust.refusals import COMMAND, Approvals


@click.command("trust", epilog=common.example("gitnexus-kit trust"))
@click.option("--forget", is_flag=True, help="Withdraw every approval in this clone.")
def command(forget: bool) -> None:
    """Approve what a committed file may not choose by itself."""
    repo = common.current_repo()
    if repo.distrust:
        raise KitError(repo.distrust)
    approvals = Approvals(repo)
    if forget:
        approvals.forget_all()
        click.echo("Nothing is approved in this clone.")
        return
    settings = settings_module.load(repo)
    refusals = settings.refused()
    for engine in engines.in_use(repo, settings):
        refusals += engines.indexer_of(engine.name).refusals(repo)
    if not refusals:
        click.echo("Nothing waits for your approval.")
        return
    # There is no --yes: an agent would pass it on the advice of the file that it is to approve.
    if not dialog.can_ask():
        for refusal in refusals:
            dialog.tell(f"{refusal.describe()}.")
        raise KitError(
            f"only a person can approve this; run `{COMMAND}` at a terminal, "
            "or else take the key out of its file"
        )
    for refusal in refusals:
        dialog.tell(f"{refusal.describe()}.")
        if dialog.ask("Approve this value for this clone?", default=False):
            approvals.add(refusal)
