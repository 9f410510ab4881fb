"""simplegraph's store: Markdown files of `## NODE: ID` records with `**Name:** value` fields."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from gitnexus_kit.notes.importers.foreign import Foreign, Place, Store, paragraphs
from gitnexus_kit.text import squash

FOLDER = "core"
_FILES = ("invariants.md", "regressions.md", "decisions.md", "watchlists.md", "graph_index.md")
_KINDS = {"regression": "gotcha", "watchlist": "gotcha", "invariant": "invariant"}
_KEPT = {
    "rootcause": "Root cause",
    "regressedntimes": "Times regressed",
    "priority": "Priority",
    "tags": "Tags",
    "edges": "Related",
}


def is_store(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in _FILES)


def read(store: Store) -> Iterator[Foreign]:
    for pattern in ("*.md", "components/*.md", "archive/*.md"):
        for name, content in store.texts(pattern):
            if name == "graph_index.md":
                continue
            _, *parts = re.split(r"(?im)^##[ \t]+NODE:[ \t]*(\S+).*$", _without_examples(content))
            for identity, block in zip(parts[::2], parts[1::2], strict=True):
                yield _record(identity, _fields(block), retired=pattern.startswith("archive"))


def _without_examples(content: str) -> str:
    """Templates and guides hold example records, in comments and in code fences."""
    content = re.sub(r"\r\n?", "\n", content)
    content = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", content)
    kept = []
    for piece in re.split(r"(?ms)(^```.*?(?:^```|\Z))", content):
        if not (piece.startswith("```") and "## NODE:" in piece):
            kept.append(piece)
    return "".join(kept)


def _fields(block: str) -> dict[str, str]:
    block = re.split(r"(?m)^(?:---+\s*$|##? )", block)[0]
    _, *parts = re.split(r"(?m)^(?:[-*] )?\*\*([\w ]+)(?::\*\*|\*\*:)", block)
    fields = {}
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        fields[squash(name)] = value.replace("_(none)_", "").strip()
    return fields


def _record(identity: str, fields: dict[str, str], retired: bool) -> Foreign:
    def listed(name: str) -> list[str]:
        value = fields.get(name, "")
        items = re.findall(r"`([^`]+)`", value) or re.split(r"[,\n]", value)
        return [name for item in items if (name := item.strip().removeprefix("- "))]

    symbols = listed("symbols")
    places = [Place(file, symbols) for file in listed("files")]
    for symbol in symbols:
        if re.match(r"\S+\.\w+::", symbol):
            places.append(Place(symbol, []))
    for folder in listed("paths"):
        places.append(Place(folder.rstrip("/*") + "/", []))
    details = {label: fields.get(name, "") for name, label in _KEPT.items()}
    return Foreign(
        origin=f"simplegraph:{identity}",
        kind=_KINDS.get(fields.get("type", "").lower(), "decision"),
        title=fields.get("label") or identity,
        body=paragraphs(fields.get("summary", ""), details),
        places=places,
        retired=retired,
    )
