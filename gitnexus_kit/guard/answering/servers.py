"""The graph servers in a host's settings: which engine each runs, and how it is started."""

from __future__ import annotations

import os

from gitnexus_kit import engines, hosts
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.hosts.base import mapping_at, text_at, texts_at
from gitnexus_kit.hosts.claude import project_key
from gitnexus_kit.model import Record
from gitnexus_kit.shell.options import by_name, split_options
from gitnexus_kit.state import cache, files, layout, stats
from gitnexus_kit.text import squash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitnexus_kit.guard.context import HookContext

_PROXY = "gitnexus-kit"


class Server(Record):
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
    from gitnexus_kit.shell.spellings import program_name  # a warm query never gets here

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
    words = texts_at(entry, "command") + texts_at(entry, "args")
    folder, written = text_at(entry, "cwd"), words
    if words[1:2] in (["-c"], ["-lc"]) and words[2:]:
        from gitnexus_kit.shell import parser

        written = words[2].split()
        for command in parser.parse(words[2], folder)[-1:]:
            words, folder = command.words, command.cwd
    programs = [os.path.basename(word).removesuffix(".exe") for word in words]
    is_proxy = _PROXY in programs and "mcp" in words
    options = by_name(
        split_options([w for w in words if w != "--"], "--engine --repo --directory")[0]
    )
    proxied = options.get("engine", engines.DEFAULT) if is_proxy else None
    engine_name = engines.named_in(name) or engine_run_by(words) or proxied
    if engine_name not in engines.MODULES:
        return None
    engine = engines.get(engine_name)
    given = {
        **mapping_at(entry, "environment"),
        **mapping_at(entry, "env"),
        **{word.partition("=")[0]: word.partition("=")[2] for word in written if "=" in word},
    }
    given = {key: value for key, value in given.items() if isinstance(value, str)}
    # The last such word: a launcher names the package first.
    starts = [at for at, word in enumerate(words) if engine_run_by(["", word]) or at == 0]
    own_words = words[starts[-1] + 1 :] if engine_run_by(words) and not is_proxy else []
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


def registered(context: HookContext) -> dict[str, Server]:
    """By squashed name. An entry for this project alone outranks the others of its name."""
    project = context.call.project_dir
    around = git_repo.find(project) if project not in ("", context.repo.root) else None
    roots = dict.fromkeys(filter(None, [project, around.root if around else "", context.repo.root]))
    host = hosts.get(context.call.host)
    paths = dict.fromkeys(path for root in roots for path in host.server_files(root))
    listed = [each for path in paths for each in _listed_in(context, path)]
    found: dict[str, Server] = {}
    for wanted in (*roots, project_key(context.repo), ""):
        for scope, name, fields in listed:
            if scope == wanted:
                found.setdefault(name, Server(**fields))
    return found


def _listed_in(context: HookContext, path: str) -> list[tuple[str, str, dict[str, Any]]]:
    """Every graph call asks, so a file is parsed only when its stat data has moved."""

    def parse() -> list[tuple[str, str, dict[str, Any]]]:
        from gitnexus_kit.guard.answering.server_files import entries_in

        return [
            (project, squash(name), server.as_dict())
            for project, name, entry in entries_in(path)
            if (server := described(name, entry))
        ]

    if not os.path.exists(path):
        return []
    entry = layout.SERVERS.of(context.repo, files.short_key(path, *Server.__annotations__))
    return cache.get(entry, stats.settled(path), parse)


def _other_machine(url: str) -> str:
    address = url.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2]
    name = address.partition("]")[0][1:] if address[:1] == "[" else address.partition(":")[0]
    is_here = name.lower() in ("localhost", "::1", "0.0.0.0") or name.startswith("127.")
    return "" if is_here else name
