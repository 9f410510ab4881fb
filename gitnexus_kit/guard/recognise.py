"""Tells graph calls from all others, however the host spells the server and the tool."""

from __future__ import annotations

import os

from gitnexus_kit import engines
from gitnexus_kit.text import squash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitnexus_kit.engines.base import Engine
    from gitnexus_kit.git.repo import Repo
    from gitnexus_kit.guard.visit import Visit
    from gitnexus_kit.model import GraphCall, ToolCall

_SEPARATORS = "_-.:/"
_LONGEST_NAME = 64  # a host that joins server and tool cuts the name here
# Programs that run a package's command, and their words that come before its name.
_LAUNCHERS = (
    *("npx", "bunx", "pnpx", "pnpm", "yarn", "npm", "node", "bun"),
    *("uvx", "uv", "pipx", "poetry", "python", "py"),
)


def graph_calls(visit: Visit) -> list[GraphCall]:
    call = visit.call
    if call.kind == "mcp":
        if not (found := _mcp_tool(visit)):
            return []
        engine, tool, server = found
        return [_graph_call(visit, engine, tool, call.arguments).replace(server=server)]
    if call.kind == "resource":
        return _resource_read(visit)
    if call.kind == "shell":
        return _shell_queries(visit)
    return []


def checkout_outside_git(call: ToolCall) -> Repo | None:
    """From outside any checkout, a server may still answer about the one that it knows."""
    from gitnexus_kit.git import repo as git_repo
    from gitnexus_kit.model import KitError
    from gitnexus_kit.state import events

    name = engines.named_in(call.server or call.tool) if call.kind == "mcp" else None
    if name is None or call.event != "before_tool":
        return None
    root = engines.get(name).target(call.arguments, call.project_dir or call.cwd).root
    repo = git_repo.find(root) if root else None
    if repo is None:
        events.record_error(None, call.host, KitError("a graph call came from outside git"))
    return repo


def _graph_call(visit: Visit, engine: str, tool: str, arguments: dict[str, Any]) -> GraphCall:
    from gitnexus_kit.policy.questions import graph_call

    return graph_call(engine, tool, arguments, visit.settings)


def _mcp_tool(visit: Visit) -> tuple[str, str, str] | None:
    """The engine, the tool and the server."""
    call, catalog = visit.call, visit.settings.catalog
    server, tool = call.server, call.tool
    if not server or tool.startswith("mcp__"):
        known = [name for engine in engines.MODULES for name in catalog[engine]["tools"]]
        server, tool = _split(tool, [*known, *catalog["kitTools"]])
    if engine := engines.named_in(server):
        return engine, tool, server
    offering = [engine for engine in engines.MODULES if tool in catalog[engine]["tools"]]
    is_cut = len(tool) == _LONGEST_NAME
    if not offering and not call.server_command and not is_cut:
        return None

    from gitnexus_kit.guard import servers

    if engine := servers.engine_run_by(call.server_command.split()):
        return engine, tool, server
    if call.server_command:
        return None
    registered = {name: entry.engine for name, entry in servers.registered(visit).items()}
    if is_cut:
        start = squash(tool)[:-1]  # the last place may number names that came out alike
        for name, its_engine in registered.items():
            if any(squash(name + each).startswith(start) for each in catalog[its_engine]["tools"]):
                return its_engine, tool, name
        return None
    if server:
        engine = registered.get(squash(server)) or registered.get(
            squash(server).removeprefix("mcp")
        )
        return (engine, tool, server) if engine else None
    # No server is named. The call counts if it has the arguments of a registered engine's tool.
    for engine in offering:
        roles = catalog[engine]["tools"][tool]
        telling = {name for role in roles if role != "class" for name in roles[role]} - {"query"}
        if engine in registered.values() and telling & call.arguments.keys():
            return engine, tool, server
    return None


def _split(joined: str, known_tools: list[str]) -> tuple[str, str]:
    """Parts names such as gitnexus-impact and mcp_gitnexus_api_impact into server and tool."""
    if joined in known_tools:
        return "", joined
    for tool in sorted(known_tools, key=len, reverse=True):
        if joined.endswith(tool) and joined[-len(tool) - 1] in _SEPARATORS:
            return joined[: -len(tool)].rstrip(_SEPARATORS), tool
    for at in range(len(joined) - 1, 0, -1):
        if joined[at] in _SEPARATORS and squash(joined[:at]).endswith(_SQUASHED_ENGINES):
            return joined[:at], joined[at + 1 :]
    return (joined, joined) if engines.named_in(joined) else ("", joined)


_SQUASHED_ENGINES = tuple(map(squash, engines.MODULES))


def _resource_read(visit: Visit) -> list[GraphCall]:
    uri = visit.call.arguments.get("uri")
    scheme = uri.partition("://")[0].lower() if isinstance(uri, str) else ""
    name = engines.named_in(scheme)
    if name is None or engines.get(name).resource_scheme != scheme:
        return []
    arguments = engines.get(name).resource_query(str(uri))
    if arguments is None:
        return []
    return [_graph_call(visit, name, "resource", arguments).replace(server=visit.call.server)]


def _shell_queries(visit: Visit) -> list[GraphCall]:
    line = visit.call.command
    spelled = line.lower().replace("_", "-")  # as in `python -m` and a package's name
    named = [engines.get(name) for name in engines.MODULES if name in spelled]
    if not named:
        return []

    from gitnexus_kit.shell.spellings import with_forward_slashes

    # No payload says which shell will read the line, so this system's reading comes first.
    readings = [line, with_forward_slashes(line)]
    for reading in dict.fromkeys(reversed(readings) if os.name == "nt" else readings):
        if found := _queries_in(visit, reading, named):
            return found
    return []


def _queries_in(visit: Visit, line: str, named: list[Engine]) -> list[GraphCall]:
    from gitnexus_kit.guard import launches, servers
    from gitnexus_kit.shell import parser

    found = []
    for command in parser.parse(line, visit.call.cwd):
        words = command.words
        if command.program == "gitnexus-kit" and _lifts_blocks(words[1:]):
            break  # what follows is not asked of the index as it is now
        if command.program.rstrip("0123456789.") in _LAUNCHERS:  # as in python3.12
            words = _launched(words[1:])
        words = [launches.expanded(w, command.cwd) if w[:1] in "~$" else w for w in words]
        for engine in named:
            runs_engine = words and servers.engine_run_by(words[:1]) == engine.name
            if runs_engine and (query := engine.shell_query(words[1:])):
                asked = _graph_call(visit, engine.name, *query)
                found.append(asked.replace(shell_dir=command.cwd, shell_lost=command.lost))
    return found


def _lifts_blocks(words: list[str]) -> bool:
    return words[:1] in (["refresh"], ["fallback"]) and not {"--background", "--off"} & set(words)


def _launched(words: list[str]) -> list[str]:
    """The words from the package's command on."""
    for at, word in enumerate(words):
        is_value = at > 0 and words[at - 1] in ("-p", "--package", "--from", "--with", "--spec")
        if not (word.startswith("-") or is_value or word in ("dlx", "exec", "x", "run", "tool")):
            return [os.path.normpath(word), *(w for w in words[at + 1 :] if w != "--")]
    return []
