"""Sidegraph's store: JSON records, one to a file or packed into shards."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from gitnexus_kit.model import KitError
from gitnexus_kit.notes.importers.foreign import Foreign, Place, Store, paragraphs

FOLDER = ".sidegraph"
_NEWEST_FORMAT = 2
_TYPES = {"decision": "decisions", "fact": "facts", "entity": "entities", "bindings": "bindings"}
_KINDS = {"adr": "decision", "constraint": "invariant", "lesson": "gotcha", "gotcha": "gotcha"}
_RETIRED = ("superseded", "rejected", "deprecated")
_KEPT = ("context", "rejected", "consequences", "source")

Records = dict[str, dict[str, Any]]  # by type, then by id


def is_store(folder: str) -> bool:
    return any(
        os.path.isdir(os.path.join(folder, name)) for name in ("bindings", "shards", "facts")
    )


def read(store: Store) -> Iterator[Foreign]:
    for _, content in store.texts("format"):
        version = re.match(r"sidegraph-store (\d{1,9})", content)
        if version and int(version[1]) > _NEWEST_FORMAT:
            raise KitError(f"Sidegraph's format {version[1]} is newer than this kit reads")
    records = _load(store)
    everything = {**records["decision"], **records["fact"]}
    for identity, body in sorted(everything.items()):
        yield Foreign(
            origin=f"sidegraph:{identity}",
            kind=_KINDS.get(_text(body, "kind"), "gotcha"),
            title=_text(body, "title") or _text(body, "statement"),
            body=paragraphs(
                _text(body, "choice"), {key.title(): _text(body, key) for key in _KEPT}
            ),
            places=list(_places(records, identity)),
            retired=_text(body, "status") in _RETIRED,
        )


def _load(store: Store) -> Records:
    """A record in a file of its own is newer than its packed copy."""
    records: Records = {kind: {} for kind in _TYPES}
    for pattern in ("archive/*.jsonl", "shards/*.shard"):
        for name, content in store.texts(pattern):
            for line in filter(str.strip, content.split("\n")):
                entry = _json(store, name, line)
                kind = _text(entry, "type") or _text(entry, "record_type")
                if kind in records:
                    identity = _text(entry, "id") or _text(entry, "entity_id")
                    records[kind][identity] = entry.get("body", entry)
    for kind, folder in _TYPES.items():
        for name, content in store.texts(f"{folder}/*.json"):
            if (body := _json(store, name, content)) is not None:
                records[kind][os.path.basename(name).removesuffix(".json")] = body
    return records


def _places(records: Records, identity: str) -> Iterator[Place]:
    bindings = records["bindings"].get(identity)
    if not isinstance(bindings, list):
        return
    for binding in bindings:
        entity = records["entity"].get(_text(binding, "entity_id"))
        if not isinstance(entity, dict):
            continue
        descriptor = entity.get("descriptor")
        path = _text(descriptor, "file_path")
        if path and binding.get("tier") == 2:
            yield Place(path, [_text(descriptor, "name")])


def _json(store: Store, name: str, content: str) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        store.skip(name, f"not valid JSON: {error}")
        return None


def _text(record: Any, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, str) else ""
