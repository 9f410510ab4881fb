"""Tells graph calls from all others, however the host spells the server and the tool."""

from typing import TYPE_CHECKING

from gitnexus_kit import engines
from gitnexus_kit.guard.answering import servers
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall
from gitnexus_kit.policy.questions import graph_call
from gitnexus_kit.text import squash

if TYPE_CHECKING:
    from gitnexus_kit.guard.shell_lines import EngineCommand

_SEPARATORS = "_-.:/"
_NAMING_ROLES = ("symbols", "ids", "files", "text", "statements")
_LONGEST_NAME = 64  # a host that joins server and tool cuts the name here
_SQUASHED_ENGINES = tuple(map(squash, engines.MODULES))


def graph_calls(context: HookContext) -> list[GraphCall]:
    call = context.call
    if call.kind == "mcp":
        question = _mcp_call(context)
        return [question] if question else []
    if call.kind == "resource":
        return _resource_read(context)
    if call.kind == "shell":
        return _shell_queries(context)
    return []


def _question(context: HookContext, engine: str, tool: str, server: str) -> GraphCall:
    question = graph_call(engine, tool, context.call.arguments, context.settings)
    return question._replace(server=server)


def _mcp_call(context: HookContext) -> GraphCall | None:
    call, catalog = context.call, context.settings.catalog
    server, tool = call.server, call.tool
    if not server or tool.startswith("mcp__"):
        known_tools = list(catalog["kitTools"])
        for name in engines.MODULES:
            known_tools += catalog[name]["tools"]
        server, tool = _split(tool, known_tools)
    if engine := engines.named_in(server) or servers.engine_run_by(call.server_command.split()):
        return _question(context, engine, tool, server)
    if call.server_command:
        return None
    if len(tool) == _LONGEST_NAME:
        return _by_cut_name(context, tool)
    offering = [name for name in engines.MODULES if tool in catalog[name]["tools"]]
    if not offering:
        return None
    if not server:
        return _by_arguments(context, tool, offering)
    entry = servers.named(servers.registered(context), server)
    return _question(context, entry.engine, tool, server) if entry else None


def _by_cut_name(context: HookContext, cut_name: str) -> GraphCall | None:
    start = squash(cut_name)[:-1]  # the last place may number names that came out alike
    for server, entry in servers.registered(context).items():
        for tool in context.settings.catalog[entry.engine]["tools"]:
            if squash(server + tool).startswith(start):
                return _question(context, entry.engine, cut_name, server)
    return None


def _by_arguments(context: HookContext, tool: str, offering: list[str]) -> GraphCall | None:
    """A call that names no server counts if it has the arguments of a registered engine's tool."""
    registered = {entry.engine for entry in servers.registered(context).values()}
    given = context.call.arguments.keys() - {"query"}  # too many tools have that one
    for engine in offering:
        roles = context.settings.catalog[engine]["tools"][tool]
        is_alike = any(given.intersection(roles.get(role, ())) for role in _NAMING_ROLES)
        if is_alike and engine in registered:
            return _question(context, engine, tool, server="")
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


def _resource_read(context: HookContext) -> list[GraphCall]:
    uri = context.call.arguments.get("uri")
    scheme = uri.partition("://")[0].lower() if isinstance(uri, str) else ""
    name = engines.named_in(scheme)
    if name is None or engines.calls_of(name).resource_scheme != scheme:
        return []
    arguments = engines.calls_of(name).resource_query(str(uri))
    if arguments is None:
        return []
    question = graph_call(name, "resource", arguments, context.settings)
    return [question._replace(server=context.call.server)]


def runs_indexer(context: HookContext) -> bool:
    commands = _engine_commands(context) if context.call.kind == "shell" else []
    return any(engines.calls_of(command.engine).is_indexing(command.words) for command in commands)


def _shell_queries(context: HookContext) -> list[GraphCall]:
    calls = []
    for command in _engine_commands(context):
        if query := engines.calls_of(command.engine).shell_query(command.words):
            tool, arguments = query
            call = graph_call(command.engine, tool, arguments, context.settings)._replace(
                shell_dir=command.folder,
                shell_lost=command.folder_is_guess,
                subject_unknown=command.has_unknown_words,
                follows_change=command.follows_change,
            )
            calls.append(call)
    return calls


def _engine_commands(context: HookContext) -> list["EngineCommand"]:
    call = context.call
    spelled = call.command.lower().replace("_", "-")  # as in `python -m` and a package's name
    if not any(name in spelled for name in engines.MODULES):
        return []
    from gitnexus_kit.guard import shell_lines  # the shell parser is large

    return shell_lines.engine_commands(call.command, call.cwd, call.event != "after_tool")
