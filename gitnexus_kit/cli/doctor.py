"""`gitnexus-kit doctor`."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict

import click

from gitnexus_kit import __version__
from gitnexus_kit import settings as settings_module
from gitnexus_kit.cli import dialog
from gitnexus_kit.cli.common import console, current_repo, example, print_json
from gitnexus_kit.install import doctor
from gitnexus_kit.install.doctor.check import Check

SCHEMA_VERSION = 1
_STYLES = {"ok": "green", "warn": "yellow", "fail": "bold red", "skipped": "dim"}
_STATUS_WIDTH = 8
_NAME_WIDTH = 19


@click.command("doctor", epilog=example("gitnexus-kit doctor", "gitnexus-kit doctor --json"))
@click.option("--json", "as_json", is_flag=True, help="Print the checks as JSON.")
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Run every installed hook, and say what to fix."""
    repo = current_repo()
    checks = []
    for check in doctor.examine(repo, settings_module.load(repo)):
        checks.append(check)
        if not as_json:
            _show(check)
    tally = Counter(check.status for check in checks)
    if as_json:
        listed = [asdict(check) for check in checks]
        head = {"schemaVersion": SCHEMA_VERSION, "version": __version__}
        print_json({**head, "ok": not tally["fail"], "checks": listed})
    else:
        click.echo(
            f"\n{tally['ok']} passed, {tally['fail']} failed, {tally['skipped']} skipped, "
            f"{tally['warn']} with a warning."
        )
    context.exit(1 if tally["fail"] else 0)


def _show(check: Check) -> None:
    label = f"{check.status:<{_STATUS_WIDTH}}{check.name + ' ':<{_NAME_WIDTH}}"
    output = console()
    output.print(check.status, style=_STYLES[check.status], end="")
    output.print(dialog.wrapped(check.detail, label).removeprefix(check.status))
    if check.fix:
        dialog.tell(f"Fix: {check.fix}", " " * len(label))
