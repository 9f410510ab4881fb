"""`gitnexus-kit cache`."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any

import click
from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

from gitnexus_kit.cli import common
from gitnexus_kit.freshness.index import GuardedIndex, indexes_in_use
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.index_cache import entry as entries
from gitnexus_kit.index_cache import remote, shelf
from gitnexus_kit.refresh import sharing, worktrees
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.text import printable, quote

SCHEMA_VERSION = 1

Transfer = Callable[[GuardedIndex, RefreshLog, remote.Progress], str]


@click.group("cache", epilog=common.example("gitnexus-kit cache list", "gitnexus-kit cache pull"))
def command() -> None:
    """Keep indexes for branches, worktrees and the team."""


@command.command("list", epilog=common.example("gitnexus-kit cache list --json"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def list_entries(as_json: bool) -> None:
    """Show the cached indexes, the last used first."""
    limit = common.load_settings(git_repo.find(os.getcwd())).cache["maxGigabytes"]
    rows = [_describe(path) for path in shelf.paths()]
    total = sum(row["bytes"] for row in rows)
    if as_json:
        head = {"schemaVersion": SCHEMA_VERSION, "folder": shelf.folder(), "maxGigabytes": limit}
        common.print_json({**head, "bytes": total, "entries": rows})
        return
    for row in rows:
        used = datetime.fromisoformat(row["usedAt"]).astimezone().strftime("%Y-%m-%d %H:%M")
        about = row["problem"] or f"{row['engine']} {row['commit'][:8]} {quote(row['builtIn'])}"
        click.echo(f"{used} {_megabytes(row['bytes']):>10}  {printable(about)}")
    click.echo(
        f"{len(rows)} cached: {_megabytes(total)} of {limit:g} GB in {quote(shelf.folder())}"
    )


@command.command("prune", epilog=common.example("gitnexus-kit cache prune --all"))
@click.option("--all", "everything", is_flag=True, help="Empty the cache.")
def prune(everything: bool) -> None:
    """Evict the least recently used past cache.maxGigabytes."""
    repo = git_repo.find(os.getcwd())
    settings = common.load_settings(repo)
    number, size = shelf.prune(0 if everything else settings.cache["maxGigabytes"] * shelf.GIGABYTE)
    if repo:
        worktrees.forget_removed(repo, settings)
    click.echo(f"Removed {number} from the cache, {_megabytes(size)}.")


@command.command("push", epilog=common.example("gitnexus-kit cache push"))
def push() -> None:
    """Upload the index of this commit to cache.remote."""
    _for_each_index(sharing.push)


@command.command("pull", epilog=common.example("gitnexus-kit cache pull"))
def pull() -> None:
    """Take the index of the nearest commit from cache.remote."""
    _for_each_index(sharing.pull)


def transfer(index: GuardedIndex, action: Transfer) -> None:
    console = common.console()
    columns = (BarColumn(), DownloadColumn(), TransferSpeedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        log = RefreshLog(index, lambda line: console.print(printable(line)))
        outcome = action(
            index, log, lambda done, total: bar.update(task, completed=done, total=total)
        )
    click.echo(outcome)


def _for_each_index(action: Transfer) -> None:
    repo = common.current_repo()
    for index in indexes_in_use(repo, common.load_settings(repo)):
        transfer(index, action)


def _describe(path: str) -> dict[str, Any]:
    used_at = datetime.fromtimestamp(shelf.used_at(path), timezone.utc).isoformat(
        timespec="seconds"
    )
    row = {"name": os.path.basename(path), "bytes": shelf.bytes_in(path), "usedAt": used_at}
    try:
        entry = entries.read(path)
    except entries.BadEntry as error:
        return {**row, "problem": str(error)}
    about = {"engine": entry.engine, "engineVersion": entry.engine_version, "commit": entry.commit}
    return {**row, **about, "builtIn": entry.root, "files": len(entry.tree), "problem": None}


def _megabytes(size: int) -> str:
    return f"{size / 10**6:,.1f} MB"
