"""Shows an agent the notes on what it reads or edits. It never blocks."""

from __future__ import annotations

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import Verdict
from gitnexus_kit.notes import paths, render
from gitnexus_kit.notes.anchored_code import AnchoredCode
from gitnexus_kit.notes.catalog import Catalog
from gitnexus_kit.notes.catalog import load as load_catalog
from gitnexus_kit.notes.note import Checked, Match
from gitnexus_kit.shell.reads import files_read
from gitnexus_kit.state import files
from gitnexus_kit.state.conversation import Conversation
from gitnexus_kit.text import count

MOST_NOTES = 5
MOST_CHARACTERS = 2000
_ROOM_FOR_COUNT = 90


class ShownNotes(Conversation):
    """What one agent has had, read in one go since a file may have many notes."""

    def facts(self) -> set[str]:
        return set(files.read(f"{self._path}.notes").decode(errors="replace").split())

    def extend(self, facts: list[str]) -> None:
        files.try_append(f"{self._path}.notes", "".join(f"{fact}\n" for fact in facts).encode())

    def clear(self) -> None:
        files.remove(f"{self._path}.notes")


def deliver(context: HookContext) -> list[Verdict]:
    repo, call = context.repo, context.call
    if call.event == "agent_start":  # also after its context was cleared or compacted
        ShownNotes(repo, call).clear()
        return []
    touched: list[str] = []
    for full_path in _files_of(context):
        touched += paths.names_of(repo.root, full_path)
    if not touched:
        return []
    catalog = load_catalog(repo)
    places = dict.fromkeys(place for path in touched for place in paths.with_parents(path))
    matches: list[Match] = []
    for place in places:
        matches += [Match(entry, place) for entry in catalog.entries(place)]
    skipped = ""
    if call.kind == "edit" and catalog.by_path.keys() - places.keys():
        from gitnexus_kit.notes import neighbours  # it imports the whole check

        near, skipped = neighbours.around(repo, context.settings, catalog, touched)
        matches += near
    return _tell(context, catalog, matches, skipped) if matches or skipped else []


def _files_of(context: HookContext) -> list[str]:
    if context.call.kind != "shell":
        return list(context.call.paths)
    return [read.path for read in files_read(context.call.command, context.call.cwd)]


def _tell(
    context: HookContext, catalog: Catalog, matches: list[Match], skipped: str
) -> list[Verdict]:
    shown_notes = ShownNotes(context.repo, context.call)
    code = AnchoredCode(context.repo)
    known = shown_notes.facts()
    facts, footer = [], ""
    if skipped and (fact := files.short_key(skipped)) not in known:
        footer = f"Notes from the blast radius were skipped: {render.as_data(skipped)[:300]}."
        facts.append(fact)
    due, candidates = _due(matches, known, code), []
    waiting = len(due)
    for number, reason in due.items():
        checked = code.check(catalog.note(number), reason)
        if checked.state == "outside":
            waiting -= 1
            continue
        candidates.append(checked)
        if len(candidates) == MOST_NOTES:
            break
    text, fitted = render.fit(candidates, MOST_CHARACTERS - _ROOM_FOR_COUNT - len(footer))
    more = ""
    if waiting > fitted:
        more = f"{count(waiting - fitted, 'more note')}: `gitnexus-kit note list` shows them all."
    message = "\n".join(filter(None, (text, more, footer)))
    if not message:
        return []
    for checked in candidates[:fitted]:
        facts += _facts(checked)
    shown_notes.extend(facts)
    return [Verdict(action="warn", rule="notes", message=message)]


def _due(matches: list[Match], known: set[str], code: AnchoredCode) -> dict[int, str]:
    """Notes by number, with reasons, in order: new ones, and those with a new flag."""
    due: dict[int, str] = {}
    # The sort is stable, so within a kind the file's own notes lead its folders' and neighbours'.
    for entry, path, reason in sorted(matches, key=lambda match: match.entry.rank):
        if entry.fingerprint in known:
            # A folder changes with every edit in it, and is costly to measure.
            if entry.is_folder or not entry.digest:
                continue
            state = code.state(path, entry.symbol, entry.digest)
            if state == "current" or _flag(entry.fingerprint, path, entry.symbol, state) in known:
                continue
        due.setdefault(entry.number, reason)
    return due


def _facts(checked: Checked) -> list[str]:
    note = checked.note
    facts = [note.fingerprint]
    for anchor, state in zip(note.anchors, checked.states, strict=True):
        facts.append(_flag(note.fingerprint, anchor.path, anchor.symbol, state))
    return facts


def _flag(fingerprint: str, path: str, symbol: str, state: str) -> str:
    return files.short_key(fingerprint, path, symbol, state)
