"""What the guard needs from a host, and the pieces that most hosts share."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any, Protocol

from gitnexus_kit.model import ToolCall, ToolKind, Verdict

Payload = dict[str, Any]

# What the wiring gives each hook. A host lets the call through when a hook takes longer.
HOOK_TIMEOUT_SECONDS = 120

# The arguments of shell, read, edit and search calls, in each host's spelling.
_PATHS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "paths", "dir_path")
_WORKING_FOLDERS = ("workdir", "working_directory", "dir_path", "cwd")
_RANGES = ("offset", "limit", "start_line", "end_line", "view_range")
_GLOBS = ("glob", "include", "include_pattern")
_PATCH_TEXTS = ("command", "patchText", "patch", "input")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class Host(Protocol):
    name: str
    warns_before_call: bool  # if not, warnings are kept for the hook after the call
    servers_inherit: bool  # if not, a server gets only the variables that its entry names
    names_server_after_call: bool
    # The kinds of call whose answer a hook can replace, each with the most characters that then
    # reach the model whole.
    longest_answers: Mapping[ToolKind, int]

    def parse(self, payload: Payload) -> ToolCall | None:
        """None for an event that the kit has no use for. It also sets `is_replaceable`."""

    def reply(self, payload: Payload, call: ToolCall, verdict: Verdict) -> Payload | None:
        """The document that blocks, warns or replaces the answer. A pass is always silence.

        At a turn's end a block keeps the agent going, and a warning is for the user.
        """

    def server_files(self, root: str) -> list[str]:
        """The JSON or TOML files in which this host's servers may be registered, by rank."""


def text_at(payload: Payload, *keys: str) -> str:
    """The first of these fields that holds text."""
    for key in keys:
        value = payload.get(key)
        if isinstance(value, str) and value:
            return value
    return ""


def texts_at(payload: Payload, *keys: str) -> list[str]:
    """The first of these fields that holds text or a list of texts."""
    for key in keys:
        value = payload.get(key)
        items = value if isinstance(value, list) else [value]
        if texts := [item for item in items if isinstance(item, str) and item]:
            return texts
    return []


def mapping_at(payload: Payload, key: str) -> Payload:
    """A field that holds an object, or an object encoded as a JSON string."""
    value = payload.get(key)
    if isinstance(value, str):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def all_text(value: object) -> str:
    """The strings of a tool result, whatever the host has wrapped them in.

    Of an MCP result with one block of text, that is exactly this text.
    """
    if isinstance(value, dict) and value.get("type") == "text":
        return text_at(value, "text")
    if isinstance(value, dict) and value.get("content"):
        return all_text(value["content"])
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key != "type"]
    if isinstance(value, list):
        return "\n".join(all_text(item) for item in value)
    return value if isinstance(value, str) else ""


def as_blocks(text: str) -> list[Payload]:
    return [{"type": "text", "text": text}]


def holds_agent(payload: Payload, verdict: Verdict) -> bool:
    """At a turn's end. An agent that a hook has kept going once is let go, or it could loop."""
    return verdict.action == "block" and not payload.get("stop_hook_active")


def absolute(cwd: str, *paths: str) -> tuple[str, ...]:
    return tuple(os.path.normpath(os.path.join(cwd, path)) for path in paths if path)


def native_path(path: str) -> str:
    """Editors write Windows paths as /c:/Users/..."""
    return path[1:] if os.name == "nt" and path[:1] == "/" and path[2:3] == ":" else path


def user_folder(variable: str, *default: str) -> str:
    """A host's own folder: where its variable says, or else under the home folder."""
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), *default)


def described(call: ToolCall) -> ToolCall:
    """The call with the fields of its kind taken from its arguments."""
    arguments = call.arguments
    if call.kind == "resource":
        return call._replace(server=text_at(arguments, "server"))
    if call.kind == "shell":
        if folder := native_path(text_at(arguments, *_WORKING_FOLDERS)):
            call = call._replace(cwd=os.path.normpath(os.path.join(call.cwd, folder)))
        return call._replace(command=text_at(arguments, "command"))
    if call.kind not in ("read", "edit", "search"):
        return call
    names = texts_at(arguments, *_PATHS) or _patched_files(text_at(arguments, *_PATCH_TEXTS))
    call = call._replace(paths=absolute(call.cwd, *map(native_path, names)))
    if call.kind == "read":
        return call._replace(ranged=any(arguments.get(key) is not None for key in _RANGES))
    if call.kind == "search":
        file_types = [f"*.{name}" for name in texts_at(arguments, "type")]
        globs = (*texts_at(arguments, *_GLOBS), *file_types)
        return call._replace(pattern=text_at(arguments, "pattern"), globs=globs)
    return call


def folder_of(payload_folder: str) -> str:
    """The folder that a payload names. Without one, hooks start where the agent works."""
    return native_path(payload_folder) or os.getcwd()


def _patched_files(patch: str) -> list[str]:
    # Lines of content start with a space, + or -, so they never look like a header.
    headers = [line for line in patch.split("\n") if line.startswith(_PATCH_HEADERS)]
    return list(dict.fromkeys(line.partition(": ")[2].strip() for line in headers))
