"""Tells graph calls from all others, however the host spells the server and the tool."""

from __future__ import annotations

from gitnexus_kit import engines
from gitnexus_kit.text import squash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.guard.shell_lines import EngineCommand
    from gitnexus_kit.model import GraphCall

_SEPARATORS = "_-.:/"
_NAMING_ROLES = ("symbols", "ids", "files", "text", "statements")
_LONGEST_NAME = 64  # a host that joins server and tool cuts the name here


def graph_calls(context: HookContext) -> list[GraphCall]:
    call = context.call
    if call.kind == "mcp":
        if not (found := _mcp_tool(context)):
            return []
        engine, tool, server = found
        return [_graph_call(context, engine, tool, call.arguments).replace(server=server)]
    if call.kind == "resource":
        return _resource_read(context)
    if call.kind == "shell":
        return _shell_queries(context)
    return []


def _graph_call(
    context: HookContext, engine: str, tool: str, arguments: dict[str, Any]
) -> GraphCall:
    from gitnexus_kit.policy.questions import graph_call

    return graph_call(engine, tool, arguments, context.settings)


def _mcp_tool(context: HookContext) -> tuple[str, str, str] | None:
    """The engine, the tool and the server."""
    call, catalog = context.call, context.settings.catalog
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

    from gitnexus_kit.guard.answering import servers

    if engine := servers.engine_run_by(call.server_command.split()):
        return engine, tool, server
    if call.server_command:
        return None
    registered = {name: entry.engine for name, entry in servers.registered(context).items()}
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
        telling = {name for role in _NAMING_ROLES for name in roles.get(role, ())} - {"query"}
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


def _resource_read(context: HookContext) -> list[GraphCall]:
    uri = context.call.arguments.get("uri")
    scheme = uri.partition("://")[0].lower() if isinstance(uri, str) else ""
    name = engines.named_in(scheme)
    if name is None or engines.calls_of(name).resource_scheme != scheme:
        return []
    arguments = engines.calls_of(name).resource_query(str(uri))
    if arguments is None:
        return []
    return [_graph_call(context, name, "resource", arguments).replace(server=context.call.server)]


def runs_indexer(context: HookContext) -> bool:
    commands = _engine_commands(context) if context.call.kind == "shell" else []
    return any(engines.calls_of(command.engine).is_indexing(command.words) for command in commands)


def _shell_queries(context: HookContext) -> list[GraphCall]:
    calls = []
    for command in _engine_commands(context):
        if query := engines.calls_of(command.engine).shell_query(command.words):
            call = _graph_call(context, command.engine, *query).replace(
                shell_dir=command.folder,
                shell_lost=command.folder_is_guess,
                subject_unknown=command.has_unknown_words,
                follows_change=command.follows_change,
            )
            calls.append(call)
    return calls


def _engine_commands(context: HookContext) -> list[EngineCommand]:
    call = context.call
    spelled = call.command.lower().replace("_", "-")  # as in `python -m` and a package's name
    if not any(name in spelled for name in engines.MODULES):
        return []
    from gitnexus_kit.guard import shell_lines

    return shell_lines.engine_commands(call.command, call.cwd, call.event != "after_tool")
