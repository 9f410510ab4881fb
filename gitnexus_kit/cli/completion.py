from __future__ import annotations

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from gitnexus_kit.cli import common

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion", epilog=common.example('eval "$(gitnexus-kit completion bash)"'))
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script for shell completion."""
    root = context.find_root().command
    click.echo(_SHELLS[shell](root, {}, "gitnexus-kit", "_GITNEXUS_KIT_COMPLETE").source())
