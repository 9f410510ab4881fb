"""The answer of `context`: one symbol, with its links by relation."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from gitnexus_kit.engines.answers import Entry, Named, Subject
from gitnexus_kit.engines.gitnexus.answers.document import Document, Items, item_for, named_by

MOST_IN_A_LIST = 100  # what is added past this is only counted

# For each kind of link, the lists that may hold it. A new one goes into the first.
_LISTS = {
    "calls": ("calls",),
    "uses": ("uses", "accesses", "calls"),
    "reads": ("accesses", "uses"),
    "imports": ("imports",),
    "inherits": ("extends", "implements"),
    "overrides": ("method_overrides", "method_implements", "overrides"),
}
_SIDES = {True: "incoming", False: "outgoing"}


class ContextAnswer:
    is_paged = False
    link_kinds: Collection[str] = tuple(_LISTS)

    def __init__(self, document: Document, arguments: dict[str, Any]) -> None:
        """Raises ValueError, KeyError or TypeError for another shape."""
        self._document = document
        self.subject: Named | None = None
        self._lists: dict[tuple[bool, str], Items] = {}
        limit = arguments.get("limit")  # only the shell command has one, and gives it as text
        self._most = int(limit) if isinstance(limit, str) else MOST_IN_A_LIST
        self._unlisted = 0
        if document.is_not_found:
            return
        if document.fields["status"] != "found":
            raise ValueError("the answer is not about one symbol")
        self.subject = named_by(document.fields["symbol"], "uid")
        for inward, side in _SIDES.items():
            for relation, items in document.fields[side].items():
                self._lists[inward, relation] = Items(items, "uid")

    def set_subject(self, subject: Subject) -> None:
        if self._document.is_not_found:
            symbol = {**item_for(subject.named, "uid"), "kind": subject.kind.capitalize()}
            self._document.fields = {"status": "found", "symbol": symbol, "epistemic": "exact"}
            self._document.fields.update(incoming={}, outgoing={}, processes=[])
        symbol = self._document.fields["symbol"]
        symbol["filePath"] = subject.named.path
        if subject.first_line:
            symbol.update(startLine=subject.first_line, endLine=subject.last_line)

    def add(self, entry: Entry, inward: bool) -> bool:
        relations = _LISTS[entry.kind]
        for relation in (*relations, "uses", "accesses") if entry.kind == "calls" else relations:
            if self._list(inward, relation).find(entry.named):
                return False
        items = self._list(inward, relations[0])
        if len(items.all) < self._most:
            items.append(entry.named, item_for(entry.named, "uid"))
        else:
            self._unlisted += 1
        return True

    def remove(self, entry: Entry, inward: bool) -> bool:
        return any(self._list(inward, each).remove(entry.named) for each in _LISTS[entry.kind])

    def move(self, named: Named, path: str) -> None:
        for items in self._lists.values():
            if item := items.find(named):
                item["filePath"] = path

    def text(self, findings: dict[str, Any]) -> str | None:
        for (inward, relation), items in self._lists.items():
            side = self._document.fields[_SIDES[inward]]
            side[relation] = items.all
            if not items.all:
                del side[relation]
        if self._unlisted:
            note = f"The lists leave out {self._unlisted:,} more; `impact` gives all, in pages."
            findings = {**findings, "notes": [*findings.get("notes", ()), note]}
        return self._document.text(findings)

    def _list(self, inward: bool, relation: str) -> Items:
        return self._lists.setdefault((inward, relation), Items([], "uid"))
