from __future__ import annotations

import os

import click

from gitnexus_kit import install
from gitnexus_kit.cli import common, dialog
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import adding, anchoring, render, review, rewrite
from gitnexus_kit.notes.anchored_code import AnchoredCode
from gitnexus_kit.notes.importers import Import
from gitnexus_kit.notes.note import KINDS, Note
from gitnexus_kit.notes.renames import Renames
from gitnexus_kit.text import count, printable, quote

_ADD = "gitnexus-kit note add --kind gotcha --title Retried --anchor a.py::login"


@click.group("note", epilog=common.example(_ADD, "gitnexus-kit note list src/"))
def command() -> None:
    """Keep notes on code, which agents get as they work on it."""


@command.command("add", epilog=common.example(_ADD))
@click.option("--kind", required=True, type=click.Choice(KINDS, case_sensitive=False))
@click.option("--title", required=True, help="The point, in one line.")
@click.option(
    "--anchor",
    "anchors",
    required=True,
    multiple=True,
    metavar="ANCHOR",
    help="path, path::symbol or dir/. More may follow.",
)
@click.argument("more", nargs=-1, metavar="[ANCHOR]...")
@click.option("--body", default="", help="The details, in Markdown.")
@click.option("--supersedes", default="", metavar="NOTE", help="The note that this replaces.")
def add(
    anchors: tuple[str, ...],
    more: tuple[str, ...],
    kind: str,
    title: str,
    body: str,
    supersedes: str,
) -> None:
    """Write a note, with a digest of its code as it is now."""
    repo = common.current_repo()
    draft = Note(kind, title, anchors=(), body=body, origin="cli", supersedes=supersedes)
    note, new = adding.add(repo, os.getcwd(), draft, [*anchors, *more])
    click.echo(f"{'Added' if new else 'That note exists already:'} {quote(note.path)}")
    for anchor in (anchor for anchor in note.anchors if not anchor.digest):
        dialog.tell(f"{quote(str(anchor))} has no digest, so it shows as unchecked.")
    if not note.approved:
        dialog.tell("It is unapproved until a person runs `gitnexus-kit note approve`.")
    _wire(repo)


@command.command("list", epilog=common.example("gitnexus-kit note list src/auth.py --json"))
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, superseded notes included.")
def list_notes(paths: tuple[str, ...], as_json: bool) -> None:
    """Show all notes, or those on some files or folders."""
    repo = common.current_repo()
    places = [anchoring.locate(repo, os.getcwd(), path) for path in paths]
    found = review.of(repo, places)
    if as_json:
        common.print_json(found.as_json())
        return
    click.echo(render.render(found.in_force) if found.in_force else "No notes.")
    for path, _ in places:
        if not found.notes and not os.path.lexists(repo.path(path)):
            hint = anchoring.nearest_path(repo, path)
            click.echo(f"{quote(path)} does not exist{hint}", err=True)
    for problem in found.skipped:
        click.echo(f"Skipped {problem}", err=True)


@command.command("approve", epilog=common.example("gitnexus-kit note approve retried"))
@click.argument("names", nargs=-1, metavar="[NOTE]...")
def approve(names: tuple[str, ...]) -> None:
    """Confirm that notes are true of the code as it is now.

    Needs a terminal. Without a name, it goes through each unapproved or flagged note.
    """
    if not dialog.can_ask():
        raise KitError("approval is given by a person, so it needs a terminal")
    repo = common.current_repo()
    found = review.of(repo)
    notes = [adding.named([checked.note for checked in found.notes], name) for name in names]
    notes = notes or [c.note for c in found.in_force if not c.note.approved or c.state != "current"]
    if not notes:
        click.echo("No note needs approval.")
    failed = False
    for note in notes:
        try:
            _ask_about(repo, note)
        except KitError as error:
            click.echo(f"{quote(note.id)} is not approved: {error}", err=True)
            failed = True
    _wire(repo)
    raise SystemExit(int(failed))


def _ask_about(repo: Repo, note: Note) -> None:
    """What gets approved is the text and the code as they were before the question."""
    file, code = rewrite.NoteFile(repo, note), AnchoredCode(repo)
    anchors = tuple(anchoring.stamped(repo, code, anchor) for anchor in file.note.anchors)
    approved = rewrite.approved(file.document, anchors)
    click.echo(render.render([code.check(file.note)]))
    if file.note.supersedes:
        click.echo(f"It supersedes {quote(file.note.supersedes)}.")
    if dialog.ask("Is this note true of the code as it is now?", default=False):
        file.save(approved)
        click.echo(f"Approved {quote(note.path)}")


@command.command("check", epilog=common.example("gitnexus-kit note check --fix"))
@click.option("--fix", is_flag=True, help="Follow the renames that git can prove.")
def check(fix: bool) -> None:
    """Name flagged notes; exit 1 if one is gone or unreadable."""
    repo = common.current_repo()
    found, renames = review.of(repo), Renames(repo)
    if fix:
        for line in (line for checked in found.in_force for line in renames.follow(checked)):
            click.echo(line)
        found = review.of(repo)
    for line in (*found.findings("unchecked"), *found.findings("changed"), *found.failures):
        click.echo(line)
    states = [checked.state for checked in found.in_force] + ["skipped"] * len(found.skipped)
    tally = ", ".join(f"{states.count(state):,} {state}" for state in sorted(set(states)))
    click.echo(f"{count(len(states), 'note')}: {tally}." if states else "No notes.")
    if not fix and any(renames.of(checked) for checked in found.in_force):
        dialog.tell("Git shows a rename, which `gitnexus-kit note check --fix` follows.")
    elif "gone" in states:
        dialog.tell("Mend the anchor in the note's file, or delete the note.")
    if "changed" in states or "unchecked" in states:
        dialog.tell("If a flagged note still holds, `gitnexus-kit note approve` clears its flag.")
    raise SystemExit(int(bool(found.failures)))


@command.command("import", epilog=common.example("gitnexus-kit note import .sidegraph"))
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False))
def import_notes(folder: str | None) -> None:
    """Copy simplegraph's or Sidegraph's notes, as unapproved.

    Without a folder, it looks for core/ and .sidegraph/ in the repository's root.
    """
    repo = common.current_repo()
    job = Import(repo)
    job.run(os.path.abspath(folder or repo.root))
    for problem in job.skipped:
        click.echo(f"Skipped {printable(problem)}", err=True)
    dialog.tell(
        f"Imported {count(len(job.added), 'note')}; {job.present:,} already here, "
        f"{job.retired:,} retired, {len(job.skipped):,} skipped."
    )
    if job.added:
        dialog.tell("They are unapproved and unchecked until `gitnexus-kit note approve`.")
    _wire(repo)


def _wire(repo: Repo) -> None:
    """Reads and edits are hooked only once there is a note. It changes nothing after that."""
    for line in install.rewire(repo, common.load_settings(repo)):
        dialog.tell(line)
