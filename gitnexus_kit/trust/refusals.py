"""A choice that a file of the checkout may not make, and the user's approvals of such choices."""

import json
import re
from typing import Any, NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout
from gitnexus_kit.text import quote, shortened

COMMAND = "gitnexus-kit trust"
_MOST_SHOWN_CHARACTERS = 1000


class Refusal(NamedTuple):
    file: str
    key: str
    value: Any
    reason: str  # continues "FILE sets KEY to VALUE, which ..."

    def describe(self) -> str:
        shown = _without_secrets(self.value) if isinstance(self.value, str) else self.value
        value = shortened(json.dumps(shown), _MOST_SHOWN_CHARACTERS)
        return f"{quote(self.file)} sets {self.key} to {value}, which {self.reason}"

    def explain(self) -> str:
        return f"{self.describe()}; to approve it, run `{COMMAND}` at a terminal"


class Approvals:
    """Each is for one value of one key in one file, in all worktrees of a clone."""

    def __init__(self, repo: Repo | None) -> None:
        self._path = layout.APPROVALS.of(repo) if repo else ""
        stored = files.read_json(self._path).get("approved")
        self._approved: list[Any] = stored if isinstance(stored, list) else []

    def cover(self, refusal: Refusal) -> bool:
        return _entry(refusal) in self._approved

    def add(self, refusal: Refusal) -> None:
        self._approved.append(_entry(refusal))
        document = {"version": layout.APPROVALS.version, "approved": self._approved}
        files.write_json(self._path, document)

    def forget_all(self) -> None:
        self._approved = []
        files.remove(self._path)


def _entry(refusal: Refusal) -> dict[str, Any]:
    return {"file": refusal.file, "key": refusal.key, "value": refusal.value}


def _without_secrets(value: str) -> str:
    return public_address(value) if "://" in value else value


def public_address(url: str) -> str:
    """Without credentials or a query. An `@` after the host must not pass for the end of those."""
    without_credentials = re.sub(r"^([\w+.-]+://)[^/\\?#]*@", r"\1", url)
    return re.split(r"[?#]", without_credentials, maxsplit=1)[0]
