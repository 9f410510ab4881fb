"""How the process that answers a call was started, where that differs from the hook itself."""

import os
from typing import NamedTuple

from gitnexus_kit import engines, hosts
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard.answering import servers
from gitnexus_kit.guard.answering.servers import Server
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall
from gitnexus_kit.text import squash


class Launch(NamedTuple):
    folder: str
    arguments: dict[str, str]  # for those that a call leaves out
    variables: dict[str, str]  # an empty one is unset
    machine: str = ""


def launch_of(context: HookContext, call: GraphCall, folder: str) -> Launch | None:
    """None if it runs in `folder`, with the hook's variables and no graph of its own."""
    plain, engine = Launch(folder=folder, arguments={}, variables={}), engines.get(call.engine)
    if call.shell_dir:
        launch = plain._replace(variables=_assigned_in(context.call.command, engine, folder))
    else:
        inherited = engines.calls_of(call.engine).server_arguments([], os.environ)
        launch = plain._replace(arguments=inherited)
        if server := _server_of(context, call):
            launch = _started(context, server, engine, launch)
    own = os.environ
    differing = {key: value for key, value in launch.variables.items() if value != own.get(key, "")}
    launch = launch._replace(variables=differing)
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
    variables = {}
    for word in line.replace(";", " ").split():
        name, assigns, value = word.lstrip("(\"'").partition("=")
        if assigns and name in ("HOME", *engine.variables):
            variables[name] = expanded(value.replace('"', "").replace("'", ""), folder)
    return variables


def _server_of(context: HookContext, call: GraphCall) -> Server | None:
    if context.call.host not in hosts.MODULES:
        return None  # the proxy starts its server as the kit would check it
    if context.call.server_entry:
        return servers.described(call.engine, context.call.server_entry)
    registered = servers.registered(context)
    listed = {name: server for name, server in registered.items() if server.engine == call.engine}
    if server := servers.named(listed, call.server):
        return server
    if command := context.call.server_command:
        return servers.described(call.engine, {"command": command.split(), "url": command})
    if squash(call.server):
        return None
    return listed.get(squash(call.engine)) or next(iter(listed.values()), None)


def _started(context: HookContext, server: Server, engine: Engine, plain: Launch) -> Launch:
    def filled(values: dict[str, str]) -> dict[str, str]:
        return {key: expanded(value, plain.folder) for key, value in values.items()}

    folder = plain.folder
    if server.folder:
        folder = os.path.realpath(os.path.join(folder, expanded(server.folder, folder)))
    if server.is_proxy and (repo := git_repo.find(folder)):
        folder = repo.root
    if hosts.get(context.call.host).servers_inherit:
        inherited, withheld = plain.arguments, []
    else:
        inherited = {}
        withheld = [name for name in engine.variables if name not in server.passed_on]
    return Launch(
        folder=folder,
        arguments={**inherited, **filled(server.arguments)},
        variables={**dict.fromkeys(withheld, ""), **filled(server.variables)},
        machine=server.machine,
    )
