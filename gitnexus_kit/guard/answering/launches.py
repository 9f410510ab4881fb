"""How the process that answers a call was started, where that differs from the hook itself."""

from __future__ import annotations

import os

from gitnexus_kit import engines, hosts
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard.answering import servers
from gitnexus_kit.model import Record
from gitnexus_kit.text import squash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.engines.base import Engine
    from gitnexus_kit.guard.answering.servers import Server
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.model import GraphCall


class Launch(Record):
    folder: str
    arguments: dict[str, str]  # for those that a call leaves out
    variables: dict[str, str]  # an empty one is unset
    machine: str = ""


def launch_of(context: HookContext, call: GraphCall, folder: str) -> Launch | None:
    """None if it runs in `folder`, with the hook's variables and no graph of its own."""
    plain, engine = Launch(folder=folder, arguments={}, variables={}), engines.get(call.engine)
    if call.shell_dir:
        launch = plain.replace(variables=_assigned_in(context.call.command, engine, folder))
    else:
        inherited = engines.calls_of(call.engine).server_arguments([], os.environ)
        launch = plain.replace(arguments=inherited)
        if server := _server_of(context, call):
            launch = _started(context, server, engine, launch)
    own = os.environ
    differing = {key: value for key, value in launch.variables.items() if value != own.get(key, "")}
    launch = launch.replace(variables=differing)
    return None if launch == plain else launch


def expanded(word: str, folder: str) -> str:
    """With the placeholders of shells and hosts filled in. An unknown one stays."""
    if "$" in word or "{env:" in word:
        known = {**os.environ, "PWD": folder, "(pwd)": folder}
        known.update(workspaceFolder=folder, userHome=os.path.expanduser("~"))
        word, *pieces = word.replace("${env:", "${").replace("{env:", "${").split("$")
        for piece in pieces:
            if piece[:1] == "{":
                name, _, rest = piece[1:].partition("}")
            else:
                name = piece.partition("/")[0]
                rest = piece[len(name) :]
            name, has_default, default = name.partition(":-")
            value = known.get(name) or default
            word += value + rest if value or has_default else f"${piece}"
    return os.path.expanduser(word) if word[:1] == "~" and "\0" not in word else word


def _assigned_in(line: str, engine: Engine, folder: str) -> dict[str, str]:
    pairs = (word.lstrip("(\"'").partition("=") for word in line.replace(";", " ").split())
    return {
        name: expanded(value.replace('"', "").replace("'", ""), folder)
        for name, assigns, value in pairs
        if assigns and name in ("HOME", *engine.variables)
    }


def _server_of(context: HookContext, call: GraphCall) -> Server | None:
    if context.call.host not in hosts.MODULES:
        return None  # the proxy starts its server as the kit would check it
    if context.call.server_entry:
        return servers.described(call.engine, context.call.server_entry)
    listed = {n: s for n, s in servers.registered(context).items() if s.engine == call.engine}
    name = squash(call.server)
    if server := listed.get(name) or listed.get(name.removeprefix("mcp")):
        return server
    if command := context.call.server_command:
        return servers.described(call.engine, {"command": command.split(), "url": command})
    return None if name else listed.get(squash(call.engine)) or next(iter(listed.values()), None)


def _started(context: HookContext, server: Server, engine: Engine, plain: Launch) -> Launch:
    def filled(values: dict[str, str]) -> dict[str, str]:
        return {key: expanded(value, plain.folder) for key, value in values.items()}

    folder = plain.folder
    if server.folder:
        folder = os.path.realpath(os.path.join(folder, expanded(server.folder, folder)))
    if server.is_proxy and (repo := git_repo.find(folder)):
        folder = repo.root
    inherits = hosts.get(context.call.host).servers_inherit
    withheld = [] if inherits else [n for n in engine.variables if n not in server.passed_on]
    return Launch(
        folder=folder,
        arguments={**(plain.arguments if inherits else {}), **filled(server.arguments)},
        variables={**dict.fromkeys(withheld, ""), **filled(server.variables)},
        machine=server.machine,
    )
