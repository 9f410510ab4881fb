from __future__ import annotations

import math

import click

from gitnexus_kit.cli import common
from gitnexus_kit.state import fallback

_MOST_MINUTES = 7 * 24 * 60
_MOST_REASON_CHARACTERS = 300


@click.command("fallback", epilog=common.example('gitnexus-kit fallback "indexer is broken"'))
@click.argument("reason", nargs=-1)
@click.option(
    "--minutes",
    type=click.FloatRange(0, _MOST_MINUTES, min_open=True),
    default=15,
    show_default=True,
    metavar="N",
    help="How long the blocks stay lifted.",
)
@click.option("--off", is_flag=True, help="End the fallback now.")
def command(reason: tuple[str, ...], minutes: float, off: bool) -> None:
    """Lift the blocks on queries for a while; the reason is logged."""
    why = " ".join(reason).strip()[:_MOST_REASON_CHARACTERS]
    if bool(why) == off:
        raise click.UsageError("give either a reason or --off")
    if math.isnan(minutes):
        raise click.UsageError("--minutes must be a number")
    repo = common.current_repo()
    if off:
        fallback.revoke(repo)
        click.echo("The fallback is off: stale graph queries are blocked again.")
    else:
        if minutes > (most := common.load_settings(repo).fallback_max_minutes):
            click.echo(f"fallbackMaxMinutes allows no more than {most:g} min.", err=True)
            minutes = most
        fallback.grant(repo, why, minutes)
        click.echo(f"Blocks are lifted for {minutes:g} min. Stale answers still carry a warning.")
