"""The command group, and the one place that tells an expected error from a bug."""

from __future__ import annotations

import importlib
import io
import os
import sys
from typing import Any

import click

from gitnexus_kit import __version__
from gitnexus_kit.cli.common import example
from gitnexus_kit.model import KitError

# Each is the `command` of the module with that name, imported when it is needed.
COMMANDS = (
    "init",
    "status",
    "refresh",
    "impact",
    "cache",
    "fallback",
    "trust",
    "scorecard",
    "doctor",
    "note",
    "uninstall",
    "mcp",
    "ci",
    "completion",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"gitnexus_kit.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (KitError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    "gitnexus-kit",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=example("gitnexus-kit init", "gitnexus-kit status"),
)
@click.version_option(__version__, prog_name="gitnexus-kit", message="%(prog)s %(version)s")
@click.option(
    "-C",
    "folder",
    type=click.Path(exists=True, file_okay=False),
    metavar="PATH",
    help="Run as if started there.",
)
def main(folder: str | None) -> None:
    """Keep coding agents from trusting a stale code graph."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe's encoding may lack a name's letters
            stream.reconfigure(errors="backslashreplace")
    if folder:
        os.chdir(folder)
