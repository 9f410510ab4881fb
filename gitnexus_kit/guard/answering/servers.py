"""The graph servers in a host's settings: which engine each runs, and how it is started."""

import os
from typing import Any, NamedTuple

from gitnexus_kit import engines, hosts
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.hosts.base import mapping_at, text_at, texts_at
from gitnexus_kit.hosts.claude import project_key
from gitnexus_kit.state import file_cache, files, layout, stats
from gitnexus_kit.text import squash

_PROXY = "gitnexus-kit"


class Server(NamedTuple):
    """What in an entry decides the graph, with placeholders as written. It holds no secret."""

    engine: str
    folder: str  # where it starts, if the entry says
    arguments: dict[str, str]  # what its start adds to each call
    variables: dict[str, str]
    passed_on: list[str]  # the variables that the entry asks the host for
    machine: str  # the host name in its URL, unless that is this machine
    is_proxy: bool


def engine_run_by(words: list[str]) -> str | None:
    """The engine whose program, package or script is among the words of a command."""
    from gitnexus_kit.shell.spellings import program_name  # a warm call reads no command

    for word in words:
        path = word.replace("\\", "/").lower()
        program = program_name(path).partition("@")[0]
        for name in engines.MODULES:
            if name not in path.replace("_", "-"):
                continue
            # Further on, a path that merely ends in the name is more likely a project's folder.
            is_program = word is words[0] or "/" not in path or "bin/" in path
            if is_program and program in engines.calls_of(name).programs:
                return name
            if f"/{name}/dist/" in path or path.endswith(f".{name}/run.cjs"):
                return name
    return None


def described(name: str, entry: dict[str, Any]) -> Server | None:
    """None unless the entry's name or command shows an engine."""
    from gitnexus_kit.shell.options import by_name, split_options  # a warm call reads no command

    words = texts_at(entry, "command") + texts_at(entry, "args")
    folder, written = text_at(entry, "cwd"), words
    if len(words) > 2 and words[1] in ("-c", "-lc"):
        from gitnexus_kit.shell import parser  # it is large, and few entries need it

        line = words[2]
        written = line.split()
        if commands := parser.parse(line, folder):
            words, folder = commands[-1].words, commands[-1].cwd
    programs = [os.path.basename(word).removesuffix(".exe") for word in words]
    is_proxy = _PROXY in programs and "mcp" in words
    without_dashes = [word for word in words if word != "--"]
    options = by_name(split_options(without_dashes, "--engine --repo --directory")[0])
    proxied = options.get("engine", engines.DEFAULT) if is_proxy else None
    engine_name = engines.named_in(name) or engine_run_by(words) or proxied
    if engine_name not in engines.MODULES:
        return None
    engine = engines.get(engine_name)
    given = _variables_of(entry, written)
    own_words = [] if is_proxy else _words_after_engine(words)
    moved_to = options.get("repo" if is_proxy else "directory", "")
    return Server(
        engine=engine_name,
        folder=os.path.join(folder, moved_to),
        arguments=engines.calls_of(engine_name).server_arguments(own_words, given),
        variables={key: given[key] for key in ("HOME", *engine.variables) if key in given},
        passed_on=texts_at(entry, "env_vars"),
        machine=_other_machine(text_at(entry, "url", "httpUrl", "serverUrl")),
        is_proxy=is_proxy,
    )


def _variables_of(entry: dict[str, Any], words: list[str]) -> dict[str, str]:
    variables = {**mapping_at(entry, "environment"), **mapping_at(entry, "env")}
    for word in words:
        name, assigns, value = word.partition("=")
        if assigns:
            variables[name] = value
    return {name: value for name, value in variables.items() if isinstance(value, str)}


def _words_after_engine(words: list[str]) -> list[str]:
    """After the last word that names it: a launcher names the package first."""
    if not engine_run_by(words):
        return []
    for at in range(len(words) - 1, 0, -1):
        if engine_run_by(["", words[at]]):
            return words[at + 1 :]
    return words[1:]


def registered(context: HookContext) -> dict[str, Server]:
    """By squashed name. An entry for this project alone outranks the others of its name."""
    roots = _project_folders(context)
    host = hosts.get(context.call.host)
    paths = []
    for root in roots:
        paths += host.server_files(root)
    listed = []
    for path in dict.fromkeys(paths):
        listed += _listed_in(context, path)
    servers: dict[str, Server] = {}
    for project in (*roots, project_key(context.repo), ""):
        for limited_to, name, server in listed:
            if limited_to == project:
                servers.setdefault(name, server)
    return servers


def named(servers: dict[str, Server], name: str) -> Server | None:
    """The one that a host calls so. Some hosts put `mcp` before a name."""
    squashed = squash(name)
    return servers.get(squashed) or servers.get(squashed.removeprefix("mcp"))


def _project_folders(context: HookContext) -> list[str]:
    project, root = context.call.project_dir, context.repo.root
    if project in ("", root):
        return [root]
    around = git_repo.find(project)
    return [project, around.root, root] if around else [project, root]


def _listed_in(context: HookContext, path: str) -> list[tuple[str, str, Server]]:
    """Each with the project that it is limited to, if any, and its squashed name.

    Every graph call asks, so a file is parsed only when its stat data has moved.
    """

    def parse() -> list[tuple[str, str, dict[str, Any]]]:
        from gitnexus_kit.guard.answering.server_files import entries_in  # it may need tomlkit

        rows = []
        for project, name, entry in entries_in(path):
            if server := described(name, entry):
                rows.append((project, squash(name), server._asdict()))
        return rows

    if not os.path.exists(path):
        return []
    cached = layout.SERVERS.of(context.repo, files.short_key(path, *Server._fields))
    rows = file_cache.get(cached, stats.settled(path), parse)
    return [(project, name, Server(**fields)) for project, name, fields in rows]


def _other_machine(url: str) -> str:
    address = url.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2]
    name = address.partition("]")[0][1:] if address[:1] == "[" else address.partition(":")[0]
    is_here = name.lower() in ("localhost", "::1", "0.0.0.0") or name.startswith("127.")
    return "" if is_here else name
