"""What one agent in one conversation has already been told or has done."""

from __future__ import annotations

import time

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import ToolCall
from gitnexus_kit.state import files, layout

_KEEP_SECONDS = 7 * 24 * 3600


class Conversation:
    def __init__(self, repo: Repo, call: ToolCall) -> None:
        self._path = layout.CONVERSATIONS.of(
            repo, files.short_key(call.host, call.session, call.agent)
        )

    def has(self, *fact: object) -> bool:
        return files.short_key(*fact).encode() in files.read(self._path).split()

    def add(self, *fact: object) -> bool:
        """Remembers a fact. False means that the disk would not take it."""
        return bool(files.try_append(self._path, files.short_key(*fact).encode() + b"\n"))

    def first_time(self, *fact: object) -> bool:
        if self.has(*fact):
            return False
        self.add(*fact)
        return True

    def forget(self) -> None:
        """For an agent whose context was cleared or compacted."""
        files.remove(self._path)

    def file(self, extension: str) -> str:
        """The path for something larger that belongs to this conversation."""
        return f"{self._path}.{extension}"

    def defer(self, tool: str, message: str) -> None:
        """Keeps a message for hosts that show context only after a call."""
        files.try_append(self._deferred(tool), message.encode(errors="replace") + b"\0")

    def take_deferred(self, tool: str) -> list[str]:
        messages = []
        # Releases up to cc0a1cf wrote the name without its extension.
        for path in (self._deferred(tool).removesuffix(".deferred"), self._deferred(tool)):
            if content := files.read(path):
                messages += content.decode(errors="replace").split("\0")[:-1]
                files.remove(path)
        return list(dict.fromkeys(messages))

    def _deferred(self, tool: str) -> str:
        return self.file(f"{files.short_key(tool)}.deferred")  # guard/triage.py looks for it


def forget_old(repo: Repo) -> None:
    """Also the draft that a killed hook left, which may hold copies of source files."""
    for name in files.names_in(layout.CONVERSATIONS.of(repo), with_drafts=True):
        path = layout.CONVERSATIONS.of(repo, name)
        if files.modified_at(path) < time.time() - _KEEP_SECONDS:
            files.remove(path)
