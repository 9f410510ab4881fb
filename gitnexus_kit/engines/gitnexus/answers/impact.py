"""The answer of `impact`: symbols by their depth, with counts and a risk that follow from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import Any

from gitnexus_kit.engines.answers import Entry, Named, Subject
from gitnexus_kit.engines.gitnexus.answers import risk
from gitnexus_kit.engines.gitnexus.answers.document import (
    Document,
    Fields,
    Items,
    item_for,
    named_by,
)

# For each kind of link, the relations that it stands for. A new one is given the first.
_RELATIONS = {
    "calls": ("CALLS",),
    "uses": ("USES",),
    "reads": ("USES", "ACCESSES"),
    "imports": ("IMPORTS",),
    "inherits": ("EXTENDS", "IMPLEMENTS"),
    "overrides": ("METHOD_OVERRIDES", "METHOD_IMPLEMENTS"),
}
_USUAL_LIMIT = 100


class ImpactAnswer:
    """What is added stands after the engine's own symbols, so each is on exactly one page."""

    def __init__(self, document: Document, arguments: dict[str, Any]) -> None:
        """Raises ValueError, KeyError or TypeError for another shape."""
        self._document, fields = document, document.fields
        asked = arguments.get("relationTypes")
        self.link_kinds: Collection[str] = [
            kind for kind, names in _RELATIONS.items() if not asked or set(names) & set(asked)
        ]
        paging = fields.get("pagination") or arguments
        self._offset = max(int(paging.get("offset") or 0), 0)
        self._limit = int(paging.get("limit") or _USUAL_LIMIT)
        self.subject: Named | None = None
        self.is_paged = False
        self._lists: dict[int, Items] = {}
        self._counts: Counter[int] = Counter()
        self._is_summary = bool(arguments.get("summaryOnly") or "summary_only" in arguments)
        if not document.is_not_found:
            self._read(fields)
        self._places_taken = self._counts.copy()
        self._removed: dict[Named, Fields] = {}  # one may come back at another depth
        self._is_edited = False

    def _read(self, fields: Fields) -> None:
        if "mode" in fields or "error" in fields or not isinstance(fields["summary"], dict):
            raise ValueError("the answer is not that of a walk through the call graph")
        self.subject = named_by(fields["target"], "id")
        for depth, count in fields["byDepthCounts"].items():
            self._counts[int(depth)] = int(count)
        for depth, items in fields.get("byDepth", {}).items():
            self._lists[int(depth)] = Items(items, "id")
        risk.of(fields)  # it raises now what it would raise after a repair
        self._is_summary = "byDepth" not in fields
        self.is_paged = self._counts.total() > sum(len(each.all) for each in self._lists.values())

    def set_subject(self, subject: Subject) -> None:
        fields = self._document.fields
        if self._document.is_not_found:
            del fields["error"]
            fields["target"] = {**item_for(subject.named, "id"), "type": subject.kind.capitalize()}
            fields.update(epistemic="exact", summary={})
            self._is_edited = True
        fields["target"]["filePath"] = subject.named.path

    def add(self, entry: Entry, inward: bool) -> bool:
        for depth, items in self._lists.items():
            if items.find(entry.named) and depth <= entry.depth:
                return False
        for depth in list(self._lists):
            if self._lists[depth].find(entry.named):
                self.remove(entry._replace(depth=depth), inward)
        item = self._removed.get(entry.named) or {"depth": 0, **item_for(entry.named, "id")}
        item.update(depth=entry.depth, relationType=_RELATIONS[entry.kind][0], confidence=1)
        if self._offset <= self._places_taken[entry.depth] < self._offset + self._limit:
            self._list(entry.depth).append(entry.named, item)
        self._places_taken[entry.depth] += 1
        self._counts[entry.depth] += 1
        self._is_edited = True
        return True

    def remove(self, entry: Entry, inward: bool) -> bool:
        if item := self._list(entry.depth).remove(entry.named):
            self._removed[entry.named] = item
        elif not (self.is_paged and self._counts[entry.depth]):
            return False
        self._counts[entry.depth] -= 1
        self._is_edited = True
        return True

    def move(self, named: Named, path: str) -> None:
        for items in self._lists.values():
            if item := items.find(named):
                item["filePath"] = path

    def text(self, findings: dict[str, Any]) -> str | None:
        if self._is_edited:
            self._write(self._document.fields)
        return self._document.text(findings)

    def _write(self, fields: Fields) -> None:
        depths = sorted(depth for depth, count in self._counts.items() if count)
        fields["impactedCount"] = self._counts.total()
        fields["summary"]["direct"] = self._counts[1]
        fields["byDepthCounts"] = {str(depth): self._counts[depth] for depth in depths}
        if not depths:
            fields["summary"].update(processes_affected=0, modules_affected=0)
            fields.update(affected_processes=[], affected_modules=[])
        fields["risk"], fields["riskSharedAxes"] = risk.of(fields)
        if fields["risk"] != risk.UNKNOWN:
            fields.pop("riskNote", None)
        if self._is_summary:
            return
        if max(self._places_taken.values(), default=0) > self._offset + self._limit:
            fields["pagination"] = {"limit": self._limit, "offset": self._offset, "truncated": True}
        fields["byDepth"] = {str(depth): self._list(depth).all for depth in depths}

    def _list(self, depth: int) -> Items:
        return self._lists.setdefault(depth, Items([], "id"))
