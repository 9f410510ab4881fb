"""The kit's entries under a host's `hooks` key. They are known by the program that they run."""

from __future__ import annotations

from itertools import chain
from typing import Any

from gitnexus_kit.install.editors import json_file
from gitnexus_kit.install.editors.json_tree import KeyPath

GUARD = "gitnexus-kit-guard"

# By event. An entry is one handler, or a group that holds its handlers under `hooks`.
Hooks = dict[str, list[dict[str, Any]]]


def commands(entry: Any) -> list[str]:
    """The commands in an entry that run the guard."""
    if not isinstance(entry, dict):
        return []
    if isinstance(entry.get("hooks"), list):
        return _commands_of_all(entry["hooks"])
    command = entry.get("command") or entry.get("bash")
    return [command] if isinstance(command, str) and GUARD in command else []


def _commands_of_all(entries: list[Any]) -> list[str]:
    guard_commands = []
    for entry in entries:
        guard_commands += commands(entry)
    return guard_commands


def ours(document: dict[str, Any]) -> Hooks:
    hooks = {}
    for event, entries in _lists(document).items():
        if own_entries := [entry for entry in entries if commands(entry)]:
            hooks[event] = own_entries
    return hooks


def all_commands(hooks: Hooks) -> set[str]:
    return set(_commands_of_all(list(chain.from_iterable(hooks.values()))))


def handler_types(document: dict[str, Any]) -> set[str]:
    """Of every handler in a group, the user's too."""
    types = set()
    for entry in chain.from_iterable(_lists(document).values()):
        if not (isinstance(entry, dict) and isinstance(entry.get("hooks"), list)):
            continue
        for handler in entry["hooks"]:
            if isinstance(handler, dict):
                types.add(str(handler.get("type")))
    return types


def sync(text: str, wanted: Hooks, original: dict[str, Any]) -> str:
    """Makes `wanted` the kit's only entries, and moves none that can stay.

    Codex approves a hook by its position and text, so entries are renewed in place or appended.
    """
    present = ours(json_file.load(text))
    for event in {**wanted, **present}:
        if present.get(event) != wanted.get(event):
            text = _sync_event(text, event, wanted.get(event, []))
            if _lists(json_file.load(text)).get(event) == [] and event not in _lists(original):
                text = json_file.delete(text, ("hooks", event))
    if present and "hooks" not in original and json_file.load(text).get("hooks") == {}:
        text = json_file.delete(text, ("hooks",))
    return text


def _lists(document: dict[str, Any]) -> dict[str, list[Any]]:
    hooks = document.get("hooks")
    if not isinstance(hooks, dict):
        return {}
    return {event: entries for event, entries in hooks.items() if isinstance(entries, list)}


def _sync_event(text: str, event: str, wanted: list[dict[str, Any]]) -> str:
    entries = _lists(json_file.load(text)).get(event, [])
    missing = list(wanted)
    surplus: list[KeyPath] = []
    for index, entry in enumerate(entries):
        if not commands(entry):
            continue
        path = ("hooks", event, index)
        handlers = entry["hooks"] if isinstance(entry.get("hooks"), list) else [entry]
        mine = [(*path, "hooks", at) for at, handler in enumerate(handlers) if commands(handler)]
        alone = len(mine) == len(handlers)  # a user may have added a handler to the kit's group
        match = next((new for new in missing if new.get("matcher") == entry.get("matcher")), None)
        if match is None or (not alone and "hooks" not in match):
            surplus += [path] if alone else mine
            continue
        missing.remove(match)
        if alone:
            text = json_file.assign(text, path, match)
        else:
            first, *others = mine
            text = json_file.assign(text, first, match["hooks"][0])
            surplus += others
    for offset, entry in enumerate(missing):
        text = json_file.assign(text, ("hooks", event, len(entries) + offset), entry)
    for place in reversed(surplus):
        text = json_file.delete(text, place)
    return text
