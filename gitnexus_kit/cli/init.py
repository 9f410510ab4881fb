"""`gitnexus-kit init`."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

import click

from gitnexus_kit import __version__, engines, install
from gitnexus_kit.cli import cache, dialog, type_checkers, user_wide
from gitnexus_kit.cli.common import current_repo, example, load_settings
from gitnexus_kit.cli.refresh import run_in_foreground
from gitnexus_kit.engines import commands, pins
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.engines.gitnexus.install import NoRuntime, node_and_npm
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import (
    environment,
    fragments,
    interrupts,
    lock,
    npm_scripts,
    plan,
    preview,
    record,
    servers,
    starter,
)
from gitnexus_kit.install.mode import is_stated
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.install.workspace import Workspace, apply_plan
from gitnexus_kit.model import KitError
from gitnexus_kit.refresh import sharing
from gitnexus_kit.settings import Settings
from gitnexus_kit.settings.keys import MODES
from gitnexus_kit.state import history, known_checkouts, wired_files

_NEEDS_NO_NODE = "graphify"

Agree = Callable[[str, bool], bool]


@click.command("init", epilog=example("gitnexus-kit init --host claude --host cursor"))
@click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice(fragments.HOSTS, case_sensitive=False),
    metavar="HOST",
    help=f"Guard this agent, not those detected. Repeatable: {', '.join(fragments.HOSTS)}.",
)
@click.option(
    "--engine",
    "named_engines",
    multiple=True,
    type=click.Choice(list(engines.MODULES), case_sensitive=False),
    metavar="ENGINE",
    help=f"Use this engine, and install it if need be: {', '.join(engines.MODULES)}.",
)
@click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
    help="What a stale query meets. `live` corrects the answer, and is recommended.",
)
@click.option("--user", is_flag=True, help="Wire the agents once, for all your repositories.")
@click.option("--shared", is_flag=True, help="Write portable files for the team to commit.")
@click.option("--npm-scripts", "scripts", is_flag=True, help="Add gitnexus:* to package.json.")
@click.option("--no-index", is_flag=True, help="Only wire: download nothing, index nothing.")
@click.option("--no-embeddings", is_flag=True, help="Index without embeddings, now and later.")
@click.option("--dry-run", is_flag=True, help="Print the diff and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Answer yes to every question.")
def command(
    hosts: tuple[str, ...],
    named_engines: tuple[str, ...],
    mode: str | None,
    user: bool,
    shared: bool,
    scripts: bool,
    no_index: bool,
    no_embeddings: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Guard this repository: wire the agents and git, and build the index."""
    if user:
        if shared or scripts:
            raise click.UsageError(
                "--shared and --npm-scripts are about one repository, unlike --user"
            )
        if dialog.can_ask() and not (mode or yes or dry_run or is_stated(None)):
            mode = _ask_for_mode()
        user_wide.init(hosts, named_engines, mode, no_embeddings, not no_index, dry_run, yes)
        return
    repo = current_repo()
    with nullcontext() if dry_run else lock.for_command(repo, dialog.tell):
        engine_commands = _wire(
            repo, hosts, named_engines, mode, shared, scripts, no_index, dry_run, yes
        )
    if dry_run:
        return
    for warning in install.content_warnings(repo):
        dialog.tell(f"{warning}.")
    if no_embeddings:
        for name in engine_commands:
            past = history.load(repo, name)
            history.save(repo, name, past._replace(embeddings_declined=True))
    if no_index:
        return
    used = [engines.get(name) for name in engine_commands]
    _pull_first(repo, used)
    options = RunOptions(may_drop=yes)
    if not run_in_foreground(repo, load_settings(repo), used, options, yes_to_download=yes):
        raise KitError(
            "the hooks are wired, but the index is not ready; run `gitnexus-kit refresh`"
        )


def _wire(
    repo: Repo,
    hosts: tuple[str, ...],
    named_engines: tuple[str, ...],
    mode: str | None,
    shared: bool,
    scripts: bool,
    no_index: bool,
    dry_run: bool,
    yes: bool,
) -> servers.Commands:
    """Plans, asks and applies. Gives the engines that were wired."""
    installed = _installed(repo)
    settings = load_settings(repo)
    may_ask = dialog.can_ask() and not (yes or dry_run)

    def agree(question: str, default: bool) -> bool:
        if may_ask:
            return dialog.ask(question, default)
        return yes or dry_run

    if scripts and not os.path.isfile(repo.path(npm_scripts.FILE_NAME)):
        raise KitError("--npm-scripts needs a package.json in the repository's root")
    # An engine that was only wired, never installed, gives way to one that is named now.
    kept = [name for name in installed.engines if not named_engines or pins.pinned(repo, name)]
    engine_commands = _engines(repo, settings, [*kept, *named_engines], no_index, agree)
    choices = replace(
        installed,
        programs=environment.permanent_folder(),
        kit_version=__version__,
        hosts=_hosts(repo, installed, hosts, shared),
        engines=list(engine_commands),
        shared=shared or installed.shared,
        npm_scripts=scripts or installed.npm_scripts,
    )
    earlier = None if installed.hosts else _takeover(repo, choices.shared, agree, may_ask)
    has_mode = mode or is_stated(repo) or (earlier and "mode" in earlier.values)
    if may_ask and not (has_mode or installed.hosts):
        mode = _ask_for_mode()
    # Asking for files to commit is consent to change tracked ones.
    manifest = os.path.realpath(repo.path(npm_scripts.FILE_NAME))
    answers = {manifest: True} if scripts else {}

    def consent(path: str) -> bool:
        if path not in answers:
            question = f"Git tracks {record.shown(repo, path)}, so a change will show. Change it?"
            answers[path] = choices.shared or agree(question, False)
        return answers[path]

    def make_plan() -> Workspace:
        return plan.install(repo, settings, choices, engine_commands, consent, earlier, mode)

    space = make_plan()
    to_install = []
    if not no_index:
        to_install = [name for name, argv in engine_commands.items() if argv is None]
    checkers = [] if no_index else type_checkers.lacking(repo, settings)
    _show_plan(space, engine_commands, to_install, checkers)
    if dry_run:
        click.echo("\n".join(["", *preview.diff(space), "", "Dry run: nothing was changed."]))
        return engine_commands
    has_work = space.changes() or to_install or checkers
    if may_ask and has_work and not dialog.ask("Go ahead?", True):
        raise click.Abort
    if to_install:
        for name in to_install:
            indexer = engines.indexer_of(name)
            engine_commands[name] = argv = indexer.install(dialog.tell)
            for warning in indexer.warnings(argv):
                dialog.tell(warning)
        space = make_plan()
    _apply(space, make_plan, engine_commands)
    return engine_commands


def _pull_first(repo: Repo, used: list[Engine]) -> None:
    settings = load_settings(repo)
    if not settings.cache["remote"]:
        return
    for engine in used:
        index = GuardedIndex(repo, engine, settings)
        try:
            if index.inspect().freshness.state != "fresh":
                cache.transfer(index, sharing.pull)
        except (KitError, OSError) as error:
            dialog.tell(f"Nothing was pulled, so the index is built here: {error}.")


def _ask_for_mode() -> str:
    dialog.tell(
        "When the graph is behind your edits, `live` lets a query through with its correction. "
        "`block` stops it until a refresh, `wait` holds it, and `warn` only says so."
    )
    meanings = {"y": "live", "yes": "live", "n": "block", "no": "block"}
    answers = click.Choice([*MODES, *meanings], case_sensitive=False)
    answer: str = click.prompt(
        "Mode (live is recommended)", "live", type=answers, show_choices=False
    )
    return meanings.get(answer, answer)


def _installed(repo: Repo) -> InstallRecord:
    try:
        return record.load(repo) or InstallRecord(programs="")
    except record.DamagedRecordError as error:
        dialog.tell(f"Starting a new record, because {error}.")
        return InstallRecord(programs="")


def _hosts(repo: Repo, installed: InstallRecord, named: tuple[str, ...], shared: bool) -> list[str]:
    """Adds to the hosts of an earlier run, and detects only on the first."""
    hosts = [*installed.hosts, *named]
    if not hosts and shared:
        hosts = fragments.detect(repo, project_only=True)
    if not hosts:
        hosts = fragments.detect(repo)
    if not hosts:
        dialog.tell("No agent was detected, so the usual two are wired. Name others with --host.")
        hosts = list(fragments.USUAL_HOSTS)
    return fragments.with_successors(repo, hosts)


def _engines(
    repo: Repo, settings: Settings, named: list[str], no_index: bool, agree: Agree
) -> servers.Commands:
    for name in named:
        if name not in engines.MODULES:
            raise KitError(f"this gitnexus-kit does not know the engine {name!r}; upgrade it")
    if left_out := [name for name in named if settings.engines and name not in settings.engines]:
        dialog.tell(f"Add {left_out[0]} to `engines` in the settings, or it will not be refreshed.")
    indexed = [name for name in engines.MODULES if engines.get(name).has_index(repo)]
    names = [*named, *(settings.engines or indexed), *settings.added_engines]
    chosen = map(engines.get, dict.fromkeys(names)) if names else engines.in_use(repo, settings)
    engine_commands = {engine.name: commands.find(repo, engine, settings) for engine in chosen}
    lacks_default = not names and engine_commands == {engines.DEFAULT: None}
    if lacks_default and not no_index:
        try:
            node_and_npm()
        except NoRuntime as error:
            other = engines.get(_NEEDS_NO_NODE)
            if not agree(f"{error.reason}. Use {other.title}, which needs only Python?", True):
                raise
            return {other.name: commands.find(repo, other, settings)}
    return engine_commands


def _takeover(repo: Repo, shared: bool, agree: Agree, may_ask: bool) -> starter.Earlier | None:
    earlier = starter.earlier_settings(repo, dialog.tell)
    if earlier is None:
        return None
    dialog.tell(f"An earlier kit's {earlier.name} amounts to {earlier}.")
    question = "Take these settings over?"
    if not starter.free_path(repo, shared):
        is_taken = False
    elif earlier.is_tracked and not shared:
        # They would count as the user's own, so --yes is no consent.
        is_taken = may_ask and dialog.ask(f"That file came with the branch. {question}", False)
    else:
        is_taken = agree(question, True)
    if is_taken:
        return earlier
    dialog.tell("They were not taken over. To keep them, copy them into .gitnexus-kit.yaml.")
    return None


def _show_plan(
    space: Workspace,
    engine_commands: servers.Commands,
    to_install: list[str],
    checkers: list[type_checkers.Lacking],
) -> None:
    titles = [fragments.load(host)["title"] for host in space.record.hosts]
    dialog.tell(", ".join(titles), indent="Agents: ")
    for name, argv in engine_commands.items():
        engine = engines.get(name)
        indexer = engines.indexer_of(engine.name)
        title = engine.title
        if name in to_install:
            title += f" {indexer.version}, to be installed"
        elif not argv:
            title += ", not installed"
        label = "Engine: "
        dialog.tell(title, indent=label)
        warnings = indexer.warnings(argv) if argv else []
        for line in filter(None, [indexer.licence_notice, *warnings]):
            dialog.tell(line, indent=" " * len(label))
    for checker in checkers:
        dialog.tell(checker.plan, indent="Type checker: ")
    lines = preview.summary(space)
    click.echo("\n".join(["", *lines, ""]) if lines else "The wiring is up to date.")
    if space.record.programs != environment.running_folder():
        home = space.show(os.path.dirname(space.record.programs))
        dialog.tell(f"This copy of the kit is temporary, so the hooks use one kept in {home}.")
    for note in space.notes:
        dialog.tell(note)


def _apply(
    space: Workspace, make_plan: Callable[[], Workspace], engine_commands: servers.Commands
) -> None:
    repo = space.repo
    with interrupts.deferred():
        if space.record.programs != environment.running_folder():
            environment.keep_copy()
        apply_plan(space, make_plan)
        wired_files.remember(repo)
        known_checkouts.add(repo.root)
        for name, argv in engine_commands.items():
            if argv:
                pins.pin(repo, name, argv)
    if not space.changes():
        return
    dialog.tell("Wired. Restart running agents; `gitnexus-kit doctor` tries every hook.")
    is_linked_worktree = repo.git_dir != repo.common_dir
    for fragment in map(fragments.load, space.record.hosts):
        if "advice" in fragment:
            dialog.tell(fragment["advice"])
        if is_linked_worktree and "worktreeAdvice" in fragment:
            dialog.tell(fragment["worktreeAdvice"])
