"""Puts the kit's entries into a JSON or TOML settings file, and takes them out again."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from gitnexus_kit.install import hook_entries
from gitnexus_kit.install.editors import json_file
from gitnexus_kit.install.editors.encoding import FormatError, decode
from gitnexus_kit.install.editors.json_tree import KeyPath
from gitnexus_kit.install.record import Touched, digest
from gitnexus_kit.model import KitError
from gitnexus_kit.text import encoded_like, quote

Values = dict[KeyPath, Any]  # None takes the entry out


class _Editor(Protocol):
    def load(self, text: str) -> dict[str, Any]: ...

    def assign(self, text: str, path: KeyPath, value: Any) -> str: ...

    def delete(self, text: str, path: KeyPath) -> str: ...


@dataclass
class Wish:
    """What a file should hold. Each of `values` is shown the file without the kit's entries."""

    hooks: hook_entries.Hooks = field(default_factory=dict)
    values: list[Callable[[dict[str, Any]], Values]] = field(default_factory=list)
    header: dict[str, Any] = field(default_factory=dict)  # what a new file starts with
    toml: bool = False  # told apart by the host's name for the file, not by a symlink's target
    personal: bool = False  # it holds the user's keys and other projects, so no copy is kept


def read(path: str, data: bytes | None, toml: bool = False) -> dict[str, Any]:
    with _naming(path):
        return _editor(toml).load(decode(data or b""))


def merge(
    path: str, data: bytes | None, wish: Wish, before: Touched | None
) -> tuple[bytes, Touched]:
    """The new bytes, and what to record about them."""
    original = withdraw(path, data, before, wish.toml)
    theirs = read(path, original, wish.toml)
    values: Values = {}
    for choose in wish.values:
        values.update(choose(theirs))
    editor = _editor(wish.toml)
    with _naming(path):
        text = decode(data or b"")
        if data is None:
            for key, value in wish.header.items():
                text = editor.assign(text, (key,), value)
        earlier_values = before.values if before else {}
        for keys, value in earlier_values.items():
            if keys not in values:
                text = _take_back(editor, text, keys, value, theirs)
        if editor is json_file:
            text = hook_entries.sync(text, wish.hooks, theirs)
        for keys, value in values.items():
            if value is not None:
                text = _set(editor, text, keys, value)
            elif value_at(editor.load(text), keys):
                text = editor.delete(text, keys)
    merged = encoded_like(data or b"", text)
    if wish.personal and original is not None:
        # Without a digest, `withdraw` never takes the excerpt for the whole file.
        return merged, Touched(_excerpt(theirs, values), "", values)
    return merged, Touched(original, digest(merged), values, toml=wish.toml)


def withdraw(
    path: str, data: bytes | None, touched: Touched | None, toml: bool = False
) -> bytes | None:
    """The original bytes if nobody has edited the file since, else the file less our entries."""
    if data is None:
        return None
    if touched and touched.written == digest(data):
        return touched.original
    theirs = read(path, touched.original, toml) if touched else {}
    editor = _editor(toml)
    with _naming(path):
        text = start = decode(data)
        if touched:
            for keys, value in touched.values.items():
                text = _take_back(editor, text, keys, value, theirs)
        if editor is json_file:
            text = hook_entries.sync(text, {}, theirs)
    made = touched.original is None if touched else text != start
    bare = "".join(text.split()) in ("", "{}", '{"version":1}')
    return None if made and bare else encoded_like(data, text)


def value_at(document: Any, keys: KeyPath) -> Any:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _excerpt(document: dict[str, Any], values: Values) -> bytes:
    """What `withdraw` needs of a document: the entries replaced, and the sections above them."""
    excerpt: dict[Any, Any] = {}
    for keys in values:
        section = excerpt
        for depth, key in enumerate(keys, 1):
            value = value_at(document, keys[:depth])
            if value is None:
                break
            section = section.setdefault(key, value if depth == len(keys) else {})
    return json.dumps(excerpt).encode()


def _set(editor: _Editor, text: str, keys: KeyPath, value: Any) -> str:
    """Rewrites only the parts that differ, so that the comments around the others stay."""
    current = value_at(editor.load(text), keys)
    if not (isinstance(current, dict) and isinstance(value, dict)):
        return editor.assign(text, keys, value)
    for key in value:
        if key not in current or current[key] != value[key]:
            text = _set(editor, text, (*keys, key), value[key])
    for key in current:
        if key not in value:
            text = editor.delete(text, (*keys, key))
    return text


def _take_back(editor: _Editor, text: str, keys: KeyPath, ours: Any, theirs: dict[str, Any]) -> str:
    """Undoes one value. One that the user has changed since is theirs, and stays."""
    current, previous = value_at(editor.load(text), keys), value_at(theirs, keys)
    if ours == previous:
        return text
    if all(isinstance(value, dict) for value in (current, previous, ours)):
        for key in ours:
            text = _take_back(editor, text, (*keys, key), ours[key], theirs)
        return text
    if current != ours:
        return text
    if previous is not None:
        return editor.assign(text, keys, previous)
    text = editor.delete(text, keys)
    parent = keys[:-1]
    while parent and value_at(theirs, parent) is None and value_at(editor.load(text), parent) == {}:
        text = editor.delete(text, parent)
        parent = parent[:-1]
    return text


def _editor(toml: bool) -> _Editor:
    if toml:
        from gitnexus_kit.install.editors import toml_file  # it imports tomlkit

        return toml_file
    return json_file


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise KitError(f"{quote(path)}:{error}") from None
