"""The ways in which hosts start a hook: in which shell, and how the payload gets to it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, Literal

_POWERSHELLS = ("pwsh", "powershell")
_END_MARK = "CURSOR_HOOK_EOF"


@dataclass(frozen=True)
class Start:
    shell: tuple[str, ...]  # the words before the command
    transport: Literal["on stdin", "in a here-document", "piped in"] = "on stdin"

    def __str__(self) -> str:
        return f"under {os.path.basename(self.shell[0])} with the payload {self.transport}"

    def invocation(self, command: str, payload: str) -> tuple[list[str], str]:
        """The words to run, and their standard input."""
        if self.transport == "in a here-document":
            return [*self.shell, f"{command} <<'{_END_MARK}'\n{payload}\n{_END_MARK}"], ""
        if self.transport == "piped in":
            return [*self.shell, f"@'\n{payload}\n'@ | & {command}"], ""
        return [*self.shell, command], payload


def of(probe: dict[str, Any]) -> list[Start]:
    """Each way in which the host that sends this probe may start a hook on this machine."""
    shell = _shell(probe)
    on_stdin = Start(shell)
    if not probe.get("inlinesPayload"):
        return [on_stdin]
    if os.path.basename(shell[0]) in _POWERSHELLS:
        return [on_stdin, Start(shell, "piped in")]
    return [on_stdin, Start(("sh", "-c") if uses_fish() else shell, "in a here-document")]


def uses_fish() -> bool:
    return os.path.basename(os.environ.get("SHELL", "")) == "fish"


def _shell(probe: dict[str, Any]) -> tuple[str, ...]:
    if os.name == "nt" and "windowsShell" in probe:
        return (probe["windowsShell"], "-NoProfile", "-Command")
    if probe["shell"] != "login":
        return (probe["shell"], "-c")
    own = os.environ.get("SHELL", "")
    if os.path.basename(own) in _POWERSHELLS:
        return (own, "-Command")
    return (own, "-lc") if own else ("sh", "-c")
