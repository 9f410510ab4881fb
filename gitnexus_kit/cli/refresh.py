from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import click
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from gitnexus_kit import engines as engine_registry
from gitnexus_kit.cli import common, dialog, downloads, type_checkers
from gitnexus_kit.engines import outputs
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.engines.indexer import Report, RunOptions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git.repo import Repo, require_work_tree
from gitnexus_kit.model import KitError
from gitnexus_kit.refresh import requests, session
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import duration, name_some, printable

_PIPED_PROGRESS_SECONDS = 10


@click.command("refresh", epilog=common.example("gitnexus-kit refresh --full --pdg"))
@click.option("--full", is_flag=True, help="Rebuild the whole index.")
@click.option("--pdg", is_flag=True, help="Add the program-dependence layer, and keep it.")
@click.option("--no-embeddings", is_flag=True, help="Build the graph only.")
@click.option("--embeddings", is_flag=True, help="Build them, and download what they need.")
@click.option("--background", is_flag=True, help="Start it and return; it downloads nothing.")
@click.option(
    "--vectors",
    type=click.Choice(["extend", "replace"], case_sensitive=False),
    help="Add to stored vectors whose model the kit does not know, or embed everything anew.",
)
@click.option("--yes", "-y", is_flag=True, help="Drop what of the index the kit cannot rebuild.")
def command(
    full: bool,
    pdg: bool,
    no_embeddings: bool,
    embeddings: bool,
    background: bool,
    vectors: str | None,
    yes: bool,
) -> None:
    """Bring the index up to date, and check the result."""
    asks_for_embeddings = embeddings or bool(vectors)
    if asks_for_embeddings and (no_embeddings or background):
        option = "--vectors" if vectors else "--embeddings"
        raise click.UsageError(f"{option} goes with neither --no-embeddings nor --background")
    repo = common.current_repo()
    require_work_tree(repo)
    settings = common.load_settings(repo)
    for refusal in settings.refused():
        click.echo(f"Warning: {refusal.explain()}.", err=True)
    engines = engine_registry.in_use(repo, settings)
    if not background:
        options = RunOptions(
            full=full or vectors == "replace",
            pdg=pdg,
            embeddings=not no_embeddings,
            embeddings_asked=asks_for_embeddings,
            may_download=embeddings,
            vectors=vectors or "",
            may_drop=yes,
        )
        if not run_in_foreground(repo, settings, engines, options):
            raise SystemExit(1)
        return
    request = requests.Request(
        reason="asked for", full=full, pdg=pdg, embeddings=not no_embeddings, explicit=True
    )
    for engine in engines:
        outputs.vet(repo, engine, unattended=True)
        requests.submit(repo, engine.name, request)
    click.echo("A refresh has started in the background; `gitnexus-kit status` shows its state.")


def run_in_foreground(
    repo: Repo,
    settings: Settings,
    engines: list[Engine],
    options: RunOptions,
    yes_to_download: bool = False,
) -> bool:
    """Whether every index checked out afterwards. One engine's failure stops no other."""
    options = replace(options, embeddings=options.embeddings and settings.embeddings)
    results = []
    for engine in engines:
        index = GuardedIndex(repo, engine, settings)
        results.append(_refresh(index, downloads.with_answer(index, options, yes_to_download)))
    type_checkers.provide(repo, settings)
    return all(results)


def _refresh(index: GuardedIndex, options: RunOptions) -> bool:
    engine, started = index.engine, time.monotonic()
    try:
        with _progress(f"Refreshing the {engine.title} index") as (say, progress):
            log = RefreshLog(index, say, progress)
            freshness = session.run(index, log, options, "asked for", even_if_fresh=True)
    except outputs.NeedsConsent as loss:
        return _ask_before_dropping(index, options, str(loss))
    except (KitError, OSError) as error:
        click.echo(f"Error: the {engine.title} refresh failed: {printable(str(error))}", err=True)
        click.echo(f"Log: {RefreshLog(index).path}", err=True)
        return False
    if freshness.state != "fresh":
        names = name_some(freshness.drifting)
        click.echo(f"Error: files kept changing during the refresh: {names}", err=True)
        return False
    click.echo(f"The {engine.title} index is fresh ({duration(time.monotonic() - started)}).")
    return True


def _ask_before_dropping(index: GuardedIndex, options: RunOptions, loss: str) -> bool:
    title = index.engine.title
    if not (options.full or options.pdg) and index.inspect().freshness.state == "fresh":
        dialog.tell(f"The {title} index matches your files, and is left as it is: {loss}.")
        return True
    dialog.tell(f"A refresh would drop a part of the {title} index: {loss}.")
    if dialog.can_ask() and dialog.ask("Drop that part?", default=False):
        return _refresh(index, replace(options, may_drop=True))
    click.echo(f"Error: the {title} index was not refreshed.", err=True)
    return False


@contextmanager
def _progress(title: str) -> Iterator[tuple[Report, Report]]:
    """Two ways to report: lines that stay, and the engine's latest line with the time elapsed."""
    console, started = common.console(), time.monotonic()

    def say(line: str) -> None:
        console.print(printable(line), soft_wrap=not console.is_terminal)

    if not console.is_terminal:
        shown_at = started

        def now_and_then(line: str) -> None:
            nonlocal shown_at
            if _is_for_people(line) and time.monotonic() - shown_at >= _PIPED_PROGRESS_SECONDS:
                shown_at = time.monotonic()
                say(f"  {duration(shown_at - started)}: {line[:100]}")

        say(f"{title}...")
        yield say, now_and_then
        return
    columns = (SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(title)

        def redraw(line: str) -> None:
            if _is_for_people(line):
                bar.update(task, description=f"{title}: {printable(line)}"[: console.width - 12])

        yield say, redraw


def _is_for_people(line: str) -> bool:
    return not line.startswith(("{", "at "))
