"""Listing and adding notes, as the two MCP tools that the proxy offers."""

from __future__ import annotations

from typing import Any

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import anchoring, render, review
from gitnexus_kit.notes.note import KINDS, Note
from gitnexus_kit.text import count, quote

_MOST_NOTES = 25
_MOST_CHARACTERS = 16_000
_TEXTS = {"type": "array", "items": {"type": "string"}}

TOOLS: list[dict[str, Any]] = [
    {
        "name": "note_list",
        "description": "The team's notes on code (gotchas, invariants, decisions), each flagged "
        "if its code has changed. Useful before editing a file.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "paths": {**_TEXTS, "description": "Files or folders; all notes if left out."}
            },
        },
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "note_add",
        "description": "Record something about the code that reading it would not reveal. "
        "Writes one file in the repository, unapproved until a person approves it.",
        "inputSchema": {
            "type": "object",
            "properties": {
                "kind": {"type": "string", "enum": list(KINDS)},
                "title": {"type": "string", "description": "The point, in one line."},
                "anchors": {**_TEXTS, "description": "Each is path, path::symbol or dir/."},
                "body": {"type": "string"},
                "supersedes": {"type": "string", "description": "The note that this replaces."},
            },
            "required": ["kind", "title", "anchors"],
        },
        "annotations": {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": True},
    },
]


def call(repo: Repo, name: str, arguments: dict[str, Any]) -> str:
    """The tool's answer. Raises KitError."""
    if name not in ("note_list", "note_add"):
        raise KitError(f"there is no tool {quote(name)}")
    if not isinstance(arguments, dict):
        raise KitError("the arguments must be an object")
    try:
        return _list(repo, arguments) if name == "note_list" else _add(repo, arguments)
    except OSError as error:
        raise KitError(str(error)) from error


def _list(repo: Repo, arguments: dict[str, Any]) -> str:
    typed = _texts(arguments, "paths") or _texts(arguments, "path")
    reviewed = review.of(repo, [anchoring.locate(repo, repo.root, path) for path in typed])
    shown, shown_count = render.fit(reviewed.in_force[:_MOST_NOTES], _MOST_CHARACTERS, named=True)
    lines = [shown or "No notes."]
    if rest := len(reviewed.in_force) - shown_count:
        lines.append(f"{count(rest, 'more note')}; narrower paths will show them.")
    if reviewed.skipped:
        lines.append(f"Skipped {count(len(reviewed.skipped), 'note')}: `gitnexus-kit note check`.")
    return "\n".join(lines)


def _add(repo: Repo, arguments: dict[str, Any]) -> str:
    from gitnexus_kit.notes import adding  # it imports PyYAML

    fields = {name: arguments.get(name) or "" for name in ("kind", "title", "body", "supersedes")}
    for name, value in fields.items():
        if not isinstance(value, str):
            raise KitError(f"`{name}` must be text")
    draft = Note(anchors=(), origin="mcp", **fields)  # type: ignore[arg-type]
    anchors = _texts(arguments, "anchors") or _texts(arguments, "anchor")
    note, new = adding.add(repo, repo.root, draft, anchors)
    if not new:
        return f"That note exists already: {quote(note.path)}."
    return f"Added {quote(note.path)}. It is unapproved until a person approves it."


def _texts(arguments: dict[str, Any], name: str) -> list[str]:
    value = arguments.get(name) or []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise KitError(f"`{name}` must be a list of texts")
    return items
