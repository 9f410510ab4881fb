from __future__ import annotations

import os
from collections import Counter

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
    for anchor in note.anchors:
        if not anchor.digest:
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
    reviewed = review.of(repo, places)
    if as_json:
        common.print_json(reviewed.as_json())
        return
    click.echo(render.render(reviewed.in_force) if reviewed.in_force else "No notes.")
    for path, _ in places:
        if not reviewed.notes and not os.path.lexists(repo.path(path)):
            hint = anchoring.nearest_path(repo, path)
            click.echo(f"{quote(path)} does not exist{hint}", err=True)
    for problem in reviewed.skipped:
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
    notes = _to_approve(review.of(repo), names)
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
    raise SystemExit(1 if failed else 0)


def _to_approve(reviewed: review.Review, names: tuple[str, ...]) -> list[Note]:
    if names:
        every_note = [checked.note for checked in reviewed.notes]
        return [adding.named(every_note, name) for name in names]
    return [
        checked.note
        for checked in reviewed.in_force
        if not checked.note.approved or checked.state != "current"
    ]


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
    reviewed, renames = review.of(repo), Renames(repo)
    if fix:
        for checked in reviewed.in_force:
            for line in renames.follow(checked):
                click.echo(line)
        reviewed = review.of(repo)
    for line in (
        *reviewed.findings("unchecked"),
        *reviewed.findings("changed"),
        *reviewed.failures,
    ):
        click.echo(line)
    states = Counter(checked.state for checked in reviewed.in_force)
    if reviewed.skipped:
        states["skipped"] = len(reviewed.skipped)
    tally = ", ".join(f"{number:,} {state}" for state, number in sorted(states.items()))
    click.echo(f"{count(states.total(), 'note')}: {tally}." if states else "No notes.")
    if not fix and any(renames.of(checked) for checked in reviewed.in_force):
        dialog.tell("Git shows a rename, which `gitnexus-kit note check --fix` follows.")
    elif "gone" in states:
        dialog.tell("Mend the anchor in the note's file, or delete the note.")
    if "changed" in states or "unchecked" in states:
        dialog.tell("If a flagged note still holds, `gitnexus-kit note approve` clears its flag.")
    raise SystemExit(1 if reviewed.failures else 0)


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
