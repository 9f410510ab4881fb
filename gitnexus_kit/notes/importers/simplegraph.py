"""simplegraph's store: Markdown files of `## NODE: ID` records with `**Name:** value` fields."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from gitnexus_kit.notes.importers.foreign import Foreign, Store, paragraphs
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
            # Templates and guides hold examples, in comments and in code fences.
            content = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", re.sub(r"\r\n?", "\n", content))
            pieces = re.split(r"(?ms)(^```.*?(?:^```|\Z))", content)
            content = "".join(p for p in pieces if not (p.startswith("```") and "## NODE:" in p))
            _, *parts = re.split(r"(?im)^##[ \t]+NODE:[ \t]*(\S+).*$", content)
            for identity, block in zip(parts[::2], parts[1::2], strict=True):
                yield _record(identity, _fields(block), retired=pattern.startswith("archive"))


def _fields(block: str) -> dict[str, str]:
    block = re.split(r"(?m)^(?:---+\s*$|##? )", block)[0]
    _, *parts = re.split(r"(?m)^(?:[-*] )?\*\*([\w ]+)(?::\*\*|\*\*:)", block)
    values = (value.replace("_(none)_", "").strip() for value in parts[1::2])
    return dict(zip(map(squash, parts[::2]), values, strict=True))


def _record(identity: str, fields: dict[str, str], retired: bool) -> Foreign:
    def listed(name: str) -> list[str]:
        value = fields.get(name, "")
        items = re.findall(r"`([^`]+)`", value) or re.split(r"[,\n]", value)
        return [name for item in items if (name := item.strip().removeprefix("- "))]

    places = [(file, listed("symbols")) for file in listed("files")]
    places += [(symbol, []) for symbol in listed("symbols") if re.match(r"\S+\.\w+::", symbol)]
    places += [(folder.rstrip("/*") + "/", []) for folder in listed("paths")]
    details = {label: fields.get(name, "") for name, label in _KEPT.items()}
    return Foreign(
        origin=f"simplegraph:{identity}",
        kind=_KINDS.get(fields.get("type", "").lower(), "decision"),
        title=fields.get("label") or identity,
        body=paragraphs(fields.get("summary", ""), details),
        places=places,
        retired=retired,
    )
