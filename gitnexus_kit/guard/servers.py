"""Finds the engine behind an MCP server that was registered under a name of the user's own."""

from __future__ import annotations

from gitnexus_kit import engines, hosts, quickjson, text
from gitnexus_kit.model import KitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitnexus_kit.guard.visit import Visit

_MOST_BYTES = 64 * 1024 * 1024
_SECTIONS = ("mcpServers", "mcp_servers", "mcp", "servers")


def engine_run_by(words: list[str]) -> str | None:
    """The engine whose program, package or script is among the words of a command."""
    for word in words:
        path = word.replace("\\", "/").lower()
        program = (
            path.rpartition("/")[2].partition("@")[0].removesuffix(".exe").removesuffix(".cmd")
        )
        for name in engines.MODULES:
            if name not in path.replace("_", "-"):
                continue
            # Further on, a path that merely ends in the name is more likely a project's folder.
            is_program = word is words[0] or "/" not in path or "bin/" in path
            if is_program and program in engines.get(name).programs:
                return name
            if f"/{name}/dist/" in path or path.endswith(f".{name}/run.cjs"):
                return name
    return None


def registered_engines(visit: Visit) -> dict[str, str]:
    """The engine of each graph server in the host's settings, by squashed server name."""
    call = visit.call
    found: dict[str, str] = {}
    for root in dict.fromkeys([visit.repo.root, call.project_dir or visit.repo.root]):
        for path in hosts.get(call.host).server_files(root):
            for name, entry in _servers_in(_read(path), root).items():
                if engine := engine_run_by(_command_of(entry)):
                    found[text.squash(name)] = engine
    return found


def _servers_in(document: Any, root: str) -> dict[str, Any]:
    servers: dict[str, Any] = {}
    for scope in (document, _table(_table(document, "projects"), root)):
        for section in _SECTIONS:
            servers.update(_table(scope, section))
    return servers


def _table(parent: Any, key: str) -> dict[str, Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def _command_of(entry: Any) -> list[str]:
    parts = [entry.get("command"), entry.get("args")] if isinstance(entry, dict) else []
    words = [word for part in parts for word in (part if isinstance(part, list) else [part])]
    return [word for word in words if isinstance(word, str)]


def _read(path: str) -> Any:
    try:
        source = text.decode(text.read_bytes(path, _MOST_BYTES) or b"")
        if not any(name in source or name.replace("-", "_") in source for name in engines.MODULES):
            return None
        return _parse_toml(source) if path.endswith(".toml") else _parse_json(source)
    except (OSError, KitError, ValueError):
        return None  # the host could not start a server from it either


def _parse_json(source: str) -> Any:
    try:
        return quickjson.loads(source)
    except ValueError:
        import re

        string = r'("(?:[^"\\]|\\.)*")'
        for extra in (r"//[^\n]*|/\*[\s\S]*?\*/", r",(?=\s*[\]}])"):  # comments, then last commas
            source = re.sub(f"{string}|{extra}", lambda match: match[1] or "", source)
        return quickjson.loads(source)


def _parse_toml(source: str) -> Any:
    import sys

    if sys.version_info >= (3, 11):
        from tomllib import loads
    else:
        from tomlkit import loads
    return loads(source)
