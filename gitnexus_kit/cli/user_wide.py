"""`gitnexus-kit init --user` and `uninstall --user`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

import click

from gitnexus_kit import __version__, engines
from gitnexus_kit.cli import dialog, type_checkers
from gitnexus_kit.cli.common import load_settings
from gitnexus_kit.engines import commands
from gitnexus_kit.index_cache import shelf
from gitnexus_kit.install import environment, fragments, lock, preview, user_wide
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.install.workspace import Workspace, apply_plan
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, user


def init(
    hosts: tuple[str, ...],
    named_engines: tuple[str, ...],
    mode: str | None,
    no_embeddings: bool,
    may_download: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    for host in hosts:
        if host not in user_wide.HOSTS:
            raise KitError(f"{host} has no hooks, so it is wired per repository, without --user")
    scope, settings = user.scope(), load_settings(None)
    before = user_wide.installed() or InstallRecord(programs="")
    detected = [host for host in fragments.detect(scope) if host in user_wide.HOSTS]
    names = [*before.engines, *named_engines] or settings.engines or [engines.DEFAULT]
    engine_commands = {name: commands.find(scope, engines.get(name), settings) for name in names}
    programs = environment.permanent_folder()
    to_wire = list(dict.fromkeys([*before.hosts, *hosts] or detected or fragments.USUAL_HOSTS))
    dialog.tell(", ".join(fragments.load(host)["title"] for host in to_wire), indent="Agents: ")
    for name in engine_commands:
        indexer = engines.indexer_of(name)
        if notice := indexer.licence_notice:
            dialog.tell(notice)
        is_wanted = may_download and not dry_run and not engine_commands[name]
        if is_wanted and _agrees(f"Install {name}?", yes):
            engine_commands[name] = indexer.install(dialog.tell)
    for checker in type_checkers.lacking(None, settings) if may_download and not dry_run else ():
        if _agrees(checker.question, yes):
            checker.provide(dialog.tell)

    stated = {"mode": mode} if mode else {}
    if no_embeddings:
        stated["embeddings"] = "false"

    def plan() -> Workspace:
        choices = replace(
            user_wide.installed() or before,
            programs=programs,
            kit_version=__version__,
            hosts=to_wire,
            engines=list(engine_commands),
        )
        return user_wide.install(settings, choices, engine_commands, stated)

    if _carry_out(plan, dry_run, yes, keep_record=True):
        dialog.tell("Every checkout with an index is guarded now. Restart running agents.")
        dialog.tell("`gitnexus-kit refresh` indexes another; `gitnexus-kit init` adds git hooks.")
        for host in to_wire:
            if advice := fragments.load(host)["user"].get("advice"):
                dialog.tell(advice)


def uninstall(dry_run: bool, yes: bool) -> None:
    if (before := user_wide.installed()) is None:
        click.echo("gitnexus-kit is not installed for this user.")
    elif _carry_out(lambda: user_wide.uninstall(before), dry_run, yes, keep_record=False):
        dialog.tell("Uninstalled. Indexes, and each repository's own wiring, were left alone.")
        if shelf.paths():
            dialog.tell("The cache holds source text; `gitnexus-kit cache prune --all` empties it.")


def _agrees(question: str, yes: bool) -> bool:
    return yes or not dialog.can_ask() or dialog.ask(question, True)


def _carry_out(plan: Callable[[], Workspace], dry_run: bool, yes: bool, keep_record: bool) -> bool:
    scope = user.scope()
    if not dry_run:
        files.make_folder(scope.root)
    with nullcontext() if dry_run else lock.for_command(scope, dialog.tell):
        space = plan()
        click.echo("\n".join(["", *(preview.summary(space) or ["Nothing is to change."]), ""]))
        for note in space.notes:
            dialog.tell(note)
        if dry_run:
            click.echo("\n".join([*preview.diff(space), "", "Dry run: nothing was changed."]))
            return False
        if space.changes() and not _agrees("Go ahead?", yes):
            raise click.Abort
        if keep_record and space.record.programs != environment.running_folder():
            environment.keep_copy()
        apply_plan(space, plan, keep_record)
    return True
