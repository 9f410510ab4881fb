"""Rules out the tool calls that the kit has nothing to say about, before the kit is imported.

Most hooked calls are of this kind: `ls`, a test run, another server's tool. The guard's imports
would double their cost, so this is the one module that does without them. It therefore repeats
a few names from the rest of the guard, and tests/guard/test_triage.py holds the two together.

It decides nothing else. A call that is in any doubt goes to the guard.
"""

from __future__ import annotations

import json
import os
import time

from gitnexus_kit import resources

_Fields = dict[str, object]

MOST_PAYLOAD_BYTES = 64 * 1024 * 1024
# As `_letters` gives them. VS Code cuts the name of code-review-graph short.
_ENGINES = (b"gitnexus", b"graphify", b"codereviewg")
_SHELL_TOOLS = ("", "bash", "powershell", "shell", "run_shell_command", "run_in_terminal")
_LONGEST_TOOL_NAME = 64  # some hosts cut a name here, and what it was cannot be told
_HARMLESS_GIT = ("git status", "git diff", "git log", "git show")
# A command with one of these may meet a gate or a note.
_SEARCHERS = ("grep", "rg")
_READERS = ("cat", "tac", "nl", "less", "more", "bat", "head", "tail", "sed", "awk")
_FOLDER_FIELDS = ("cwd", "workdir", "working_directory", "dir_path", "workspace_roots")
_FOLDER_VARIABLES = ("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR")
_MOST_FILE_BYTES = 256 * 1024
_DEFERRED_SECONDS = 3600  # an older message waits for the next call that reaches the guard
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def rules_out(data: bytes) -> bool:
    """Whether this payload is surely of a tool call that meets no graph, gate or note."""
    try:
        return not _may_concern_kit(_fields(data.decode()))
    except Exception:
        return False  # the guard reads it again, and reports what is wrong


def _may_concern_kit(payload: _Fields) -> bool:
    tool, arguments = _tool_of(payload), _arguments_of(payload)
    command = f"{payload.get('command', '')} {arguments.get('command', '')}"
    if not tool and not command.strip():
        return True  # the start or the end of a turn
    if _names_engine(payload, tool, f"{command} {arguments.get('uri')} {arguments.get('server')}"):
        return True
    if tool.lower() in _SHELL_TOOLS:
        if _may_commit_or_check_out(command):
            return True
        touches_files = any(program in command for program in (*_SEARCHERS, *_READERS))
    else:
        if len(tool) >= _LONGEST_TOOL_NAME or tool.endswith(_graph_tools()):
            return True
        touches_files = not tool.lower().startswith("mcp")
    for root in _checkouts_around(payload, arguments):
        git_dir = _git_dir_of(root)
        if _has_deferred_message(git_dir):
            return True
        if touches_files and (_has_notes(root) or _may_have_gates(root, git_dir)):
            return True
    return False


# The payload, in the spelling of any host.


def _fields(value: object) -> _Fields:
    """An object, or one that is encoded as a JSON string. Raises for any other text."""
    if isinstance(value, str):
        value = json.loads(value)
    return value if isinstance(value, dict) else {}


def _tool_of(payload: _Fields) -> str:
    name = (
        _fields(payload.get("mcp_context")).get("tool_name")
        or payload.get("toolName")
        or payload.get("tool_name")
        or _fields(payload.get("input")).get("tool")
    )
    return str(name or "")


def _arguments_of(payload: _Fields) -> _Fields:
    return _fields(
        payload.get("toolArgs")
        or payload.get("tool_input")
        or _fields(payload.get("input")).get("args")
        or _fields(payload.get("output")).get("args")
    )


def _names_engine(payload: _Fields, tool: str, subject: str) -> bool:
    texts = [tool, subject]
    for key in ("tool_name", "mcp_server", "mcp_server_name", "url"):
        texts.append(str(payload.get(key)))
    server = _fields(payload.get("mcp_context"))
    texts += [str(server.get(key)) for key in ("server_name", "command", "args", "url")]
    for name, command in _fields(payload.get("servers")).items():  # OpenCode lists them all
        if _letters(tool).startswith(_letters(name)):
            texts.append(str(command))
    letters = _letters(" ".join(texts))
    return any(engine in letters for engine in _ENGINES)


def _letters(text: str) -> bytes:
    return text.lower().encode("ascii", "ignore").translate(None, _PUNCTUATION)


def _may_commit_or_check_out(command: str) -> bool:
    for harmless in _HARMLESS_GIT:
        command = command.replace(harmless, "")
    return "git " in command or "commit" in command


def _graph_tools() -> tuple[str, ...]:
    """A server may have any name, so its tools count too. They are the catalog's third level."""
    with open(resources.data_file("config", "defaults.yaml"), encoding="utf-8") as file:
        keys = [line.partition(":")[0].removeprefix(" " * 6) for line in file]
    return tuple(key for key in keys if key.isidentifier())


# What is on the disk.


def _checkouts_around(payload: _Fields, arguments: _Fields) -> set[str]:
    """Every checkout that the guard could take for the agent's."""
    cwd = os.path.abspath(_native(str(payload.get("cwd") or "")))
    named: list[object] = [os.getcwd(), *map(os.environ.get, _FOLDER_VARIABLES)]
    for key in _FOLDER_FIELDS:
        for value in (payload.get(key), arguments.get(key)):
            named += value if isinstance(value, list) else [value]
    folders = set()
    for name in filter(None, named):
        folder = os.path.realpath(os.path.normpath(os.path.join(cwd, _native(str(name)))))
        while folder not in folders:
            folders.add(folder)
            folder = os.path.dirname(folder)
    return {folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))}


def _native(path: str) -> str:
    """Editors write Windows paths as /c:/Users/..."""
    return path.removeprefix("/") if os.name == "nt" and path[2:3] == ":" else path


def _git_dir_of(root: str) -> str:
    dot_git = os.path.join(root, ".git")
    target = os.fsdecode(_read(dot_git)).rstrip("\r\n").removeprefix("gitdir: ")
    return os.path.join(root, target or ".git")


def _has_deferred_message(git_dir: str) -> bool:
    """Some hosts show a message only after a call, and any call may be the one to take it."""
    for path in _files_in(os.path.join(git_dir, "gitnexus-kit", "conversations"), ".deferred"):
        if time.time() - os.path.getmtime(path) < _DEFERRED_SECONDS:
            return True
    return False


def _has_notes(root: str) -> bool:
    return os.path.isdir(os.path.join(root, ".gitnexus-kit", "notes"))


def _may_have_gates(root: str, git_dir: str) -> bool:
    """Gates are off unless some source of settings has the word, or an escape that may spell it."""
    if any(name.upper().startswith("GITNEXUS_KIT_GATES") for name in os.environ):
        return True
    common_dir = os.fsdecode(_read(os.path.join(git_dir, "commondir"))).rstrip("\r\n")
    sources = [
        *_files_in(os.path.dirname(resources.user_settings_file()), ".yaml", ".yml"),
        *_files_in(root, ".gitnexus-kit.yaml", ".gitnexus-kit.yml"),
        *_files_in(os.path.join(git_dir, common_dir, "gitnexus-kit"), ".yaml", ".yml"),
    ]
    for path in sources:
        for line in _read(path).replace(b"\0", b"").lower().splitlines():  # it may be UTF-16
            if not line.lstrip().startswith(b"#") and (b"gates" in line or b"\\" in line):
                return True
    return b"gates" in _read(os.path.join(git_dir, "gitnexus-kit", "settings", "last-good"))


def _files_in(folder: str, *endings: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.lower().endswith(endings)]


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(min(os.path.getsize(path), _MOST_FILE_BYTES))
