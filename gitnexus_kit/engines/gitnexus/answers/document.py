"""What both kinds of answer share: JSON with a hint after it, and the way it names a symbol."""

from __future__ import annotations

import json
from typing import Any

from gitnexus_kit.engines.answers import Named
from gitnexus_kit.engines.base import FINDINGS_KEY

Fields = dict[str, Any]

_BYTES_PER_TOKEN = 4
# A gap of this cause is closed once every use of the name is accounted for.
_CAUSES_WITH_THE_NAME = ("receiverTyping", "externalBoundary")


class Document:
    def __init__(self, text: str, arguments: Fields) -> None:
        """Raises ValueError or AttributeError."""
        fields, end = json.JSONDecoder().raw_decode(text)
        if not isinstance(fields, dict):
            raise ValueError("the answer is no JSON object")
        self.fields: Fields = fields
        self._hint = text[end:]
        self._most_tokens = arguments.get("maxTokens")
        self._causes = {cause for cause, count in fields.get("causes", {}).items() if count}

    @property
    def is_not_found(self) -> bool:
        return str(self.fields.get("error")).endswith("' not found")

    def text(self, findings: Fields) -> str | None:
        if "complete" in findings and "epistemic" in self.fields:
            self._agree_with(findings["complete"])
        rest = json.dumps(self.fields, indent=2, ensure_ascii=False).removeprefix("{")
        text = f'{{\n  "{FINDINGS_KEY}": {_compact(findings)},{rest}{self._hint}'
        if isinstance(self._most_tokens, int):
            size = len(text.encode(errors="replace"))
            return text if size <= self._most_tokens * _BYTES_PER_TOKEN else None
        return text

    def _agree_with(self, is_complete: bool) -> None:
        if not is_complete:
            self.fields["epistemic"] = "lower-bound"
        elif "receiverTyping" in self._causes and self._causes.issubset(_CAUSES_WITH_THE_NAME):
            self.fields["epistemic"] = "exact"
            self.fields.pop("boundaries", None)
            del self.fields["causes"]


def item_for(named: Named, id_key: str) -> Fields:
    """The id is null for a symbol that the index lacks, since no tool would find it."""
    if not named.name:
        file_name = named.path.rpartition("/")[2]
        return {id_key: f"File:{named.path}", "name": file_name, "filePath": named.path}
    return {id_key: named.id or None, "name": named.name, "filePath": named.path}


def named_by(item: Fields, id_key: str) -> Named:
    """Raises KeyError or TypeError."""
    path, name, key = item["filePath"], item["name"], item[id_key] or ""
    if not all(isinstance(text, str) for text in (path, name, key)):
        raise TypeError("a symbol is not named by text")
    return Named(path) if key.startswith("File:") else Named(path, name, key)


class Items:
    """One list of an answer."""

    def __init__(self, items: list[Fields], id_key: str) -> None:
        self.all, self._id_key = list(items), id_key
        self._alike: dict[tuple[str, str], list[Fields]] = {}
        for item in items:
            self._alike_to(named_by(item, id_key)).append(item)

    def find(self, named: Named) -> Fields | None:
        """A file's namesakes are told apart where both sides have an id."""
        for item in self._alike_to(named):
            own, other = _without_kind(named.id), _without_kind(item[self._id_key] or "")
            if own == other or not (own and other):
                return item
        return None

    def append(self, named: Named, item: Fields) -> None:
        self.all.append(item)
        self._alike_to(named).append(item)

    def remove(self, named: Named) -> Fields | None:
        if item := self.find(named):
            self.all.remove(item)
            self._alike_to(named).remove(item)
        return item

    def _alike_to(self, named: Named) -> list[Fields]:
        return self._alike.setdefault((named.path, named.name), [])


def _without_kind(key: str) -> str:
    return key.partition(":")[2]


def _compact(findings: Fields) -> str:
    """One line if nothing was found, and else one for each finding."""
    if not any(isinstance(value, list) for value in findings.values()):
        return json.dumps(findings)
    lines = []
    for key, value in findings.items():
        shown = json.dumps(value)
        if isinstance(value, list):
            items = ",\n".join(f"      {json.dumps(item, ensure_ascii=False)}" for item in value)
            shown = f"[\n{items}\n    ]"
        lines.append(f'    "{key}": {shown}')
    return "{\n" + ",\n".join(lines) + "\n  }"
