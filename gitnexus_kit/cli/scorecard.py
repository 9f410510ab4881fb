from __future__ import annotations

import os
import re
import time
from datetime import datetime

import click

from gitnexus_kit.cli import common
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.reports import checkouts
from gitnexus_kit.reports.scorecard import prometheus, terminal
from gitnexus_kit.reports.scorecard.card import document, of_all
from gitnexus_kit.text import quote

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def _moment(ctx: click.Context, param: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    if span := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *([smhdw])", value.strip().lower()):
        number, unit = span.groups()
        return max(0.0, time.time() - float(number) * _UNIT_SECONDS[unit])
    try:
        return max(0.0, datetime.fromisoformat(value.strip().replace("Z", "+00:00")).timestamp())
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter(
            f"{quote(value)} is neither a span (30m, 12h, 7d, 4w) nor a date (2025-01-31)"
        ) from None


@click.command(
    "scorecard",
    epilog=common.example(
        "gitnexus-kit scorecard --since 7d", "gitnexus-kit scorecard --format prometheus"
    ),
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
@click.option(
    "--since",
    callback=_moment,
    metavar="WHEN",
    help="Count only events since a span (30m, 12h, 7d, 4w) or a date.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "prometheus"], case_sensitive=False),
    help="How to print it.  [default: text]",
)
@click.option("--all", "everywhere", is_flag=True, help="Every checkout that is known here.")
def command(as_json: bool, since: float | None, form: str | None, everywhere: bool) -> None:
    """Show what the kit prevented, and what that cost."""
    form = common.chosen_format(as_json, form)
    repo = git_repo.find(os.getcwd())
    if everywhere:
        card = of_all(checkouts.known(), since)
    else:
        card = document(repo, common.load_settings(repo) if repo else None, since)
    if form == "json":
        common.print_json(card)
    elif form == "prometheus":
        # As bytes: the format is UTF-8 with bare line feeds on every platform.
        click.echo(prometheus.render(card).encode())
    else:
        console = common.console()
        text = terminal.render(card, console.width, console.options.ascii_only)
        # A reason or a name may hold characters that the terminal's encoding lacks.
        text.plain = text.plain.encode(console.encoding, "replace").decode(console.encoding)
        console.print(text)
