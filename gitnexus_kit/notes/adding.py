"""Writes new notes. A file that exists is never overwritten."""

from __future__ import annotations

import os
import re

from gitnexus_kit.git import tracked_links
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import anchoring, catalog, credentials, paths, rewrite, spelling
from gitnexus_kit.notes.note import (
    FOLDER,
    FORMAT_VERSION,
    MOST_BYTES,
    MOST_NOTES,
    Anchor,
    Note,
    digest_of,
)
from gitnexus_kit.notes.parse import parse
from gitnexus_kit.state import files
from gitnexus_kit.text import quote


def add(repo: Repo, cwd: str, draft: Note, anchors: list[str]) -> tuple[Note, bool]:
    """The note on these anchors, and whether it is new. It starts unapproved."""
    distinct: dict[str, Anchor] = {}
    for typed in anchors:
        anchor = anchoring.typed_anchor(repo, cwd, typed)
        distinct[str(anchor)] = anchor
    existing = catalog.load(repo).notes()
    if len(existing) >= MOST_NOTES:
        raise KitError(f"{FOLDER} is at the limit of {MOST_NOTES:,} notes")
    older = named(existing, draft.supersedes).id if draft.supersedes else ""
    draft = draft._replace(anchors=tuple(distinct.values()), supersedes=older)
    new, _ = _compose(draft, "")
    for note in existing:
        if _substance(note) == _substance(new):
            return note, False
    identity = ascii(_substance(new))
    while os.path.lexists(repo.path(f"{FOLDER}/{file_name(new.title, identity)}")):
        identity += "+"
    return create(repo, draft, file_name(new.title, identity)), True


def named(notes: list[Note], name: str) -> Note:
    """The note with this id or path, or the only one whose id starts so."""
    wanted = spelling.note_id(name).lower()
    matches = [note for note in notes if note.id.lower() == wanted]
    if wanted and not matches:
        matches = [note for note in notes if note.id.lower().startswith(wanted)]
    if len(matches) != 1:
        cause = "several notes start with" if matches else "no readable note is named"
        raise KitError(f"{cause} {quote(name)}; see `gitnexus-kit note list`")
    return matches[0]


def file_name(title: str, identity: str) -> str:
    """The suffix keeps two branches from giving one name to different notes."""
    words = re.sub(r"[^a-z0-9]+", "-", title.lower())[:48].strip("-") or "note"
    return f"{words}-{digest_of(identity.encode(errors='replace'))[:6]}.md"


def create(repo: Repo, draft: Note, name: str) -> Note:
    if paths.within(repo.root, repo.path(FOLDER)) is None:
        raise KitError(f"{FOLDER} is a link that leaves the repository")
    note, content = _compose(draft, name)
    path = repo.path(note.path)
    tracked_links.refuse(repo.root, path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(path, "xb") as file:
            file.write(content)
    except FileExistsError:
        raise KitError(f"{quote(note.path)} exists already") from None
    except OSError:
        files.remove(path)
        raise
    return note


def _compose(draft: Note, file: str) -> tuple[Note, bytes]:
    """The file's content, and the note that reading it gives."""
    lines = [
        "---",
        f"version: {FORMAT_VERSION}",
        f"kind: {rewrite.scalar(draft.kind.lower())}",
        f"title: {rewrite.scalar(' '.join(draft.title.split()))}",
        "anchors:",
        *(f"  - {rewrite.scalar(str(anchor))}" for anchor in draft.anchors),
        f"origin: {rewrite.scalar(draft.origin)}",
    ]
    if draft.supersedes:
        lines.append(f"supersedes: {rewrite.scalar(draft.supersedes)}")
    if stamps := rewrite.stamp_lines(draft.anchors):
        lines += ["digests:", *stamps]
    lines += ["approval: none", "---", re.sub(r"\r\n?", "\n", draft.body)]
    content = ("\n".join(lines).rstrip() + "\n").encode(errors="replace")
    if len(content) > MOST_BYTES:
        raise KitError(f"the note is larger than the limit of {MOST_BYTES:,} bytes")
    if kind := credentials.credential_in(f"{draft.title}\n{draft.body}"):
        raise KitError(f"the text seems to hold {kind}, and notes are committed; leave it out")
    try:
        return parse(file, content), content
    except KitError as error:
        raise KitError(str(error).partition(": ")[2]) from None  # there is no file to name yet


def _substance(note: Note) -> tuple[object, ...]:
    return (note.kind, note.title, note.body, note.supersedes, sorted(map(str, note.anchors)))
