"""Fills in what a shell, read, edit or search call is about. Hosts differ only in spelling."""

from __future__ import annotations

import os

from gitnexus_kit.hosts.base import absolute, native_path, text_at, texts_at
from gitnexus_kit.model import ToolCall

_PATHS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "paths", "dir_path")
_WORKING_FOLDERS = ("workdir", "working_directory", "dir_path", "cwd")
_RANGES = ("offset", "limit", "start_line", "end_line", "view_range")
_GLOBS = ("glob", "include", "include_pattern")
_PATCH_TEXTS = ("command", "patchText", "patch", "input")
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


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
