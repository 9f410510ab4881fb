"""Checks each engine's install, and asks each wired MCP server for its tools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitnexus_kit import __version__, engines
from gitnexus_kit.engines import commands
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments, merging, servers, wired
from gitnexus_kit.install.doctor import processes
from gitnexus_kit.install.doctor.check import Check, failed, passed, skipped, warned
from gitnexus_kit.install.programs import CLI
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.install.wired import RUN_INIT
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import count

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "gitnexus-kit doctor", "version": __version__},
}


class _Launch(NamedTuple):
    argv: tuple[str, ...]
    variables: tuple[tuple[str, str], ...]  # names and values


def engines_in_use(
    repo: Repo, settings: Settings, installed: InstallRecord | None
) -> Iterator[Check]:
    for engine in _wired_engines(installed) or engines.in_use(repo, settings):
        command = commands.find(repo, engine, settings)
        install = f"run `gitnexus-kit init --engine {engine.name}`"
        if command is None:
            yield failed(engine.name, f"{engine.title} is not installed", install)
            continue
        yield _version(repo, engine, command, install)
        for warning in engines.indexer_of(engine.name).warnings(command):
            yield Check(f"{engine.name} runtime", "warn", warning)
        if not engine.has_index(repo):
            yield warned(f"{engine.name} index", "there is none", "run `gitnexus-kit refresh`")
        else:
            yield from _gaps(repo, engine)


def _gaps(repo: Repo, engine: Engine) -> Iterator[Check]:
    try:
        info, _ = engine.read_index(repo)
        gaps = {"search": info.search_gap, "index": engine.needs_person(repo)}
    except (KitError, OSError) as error:
        gaps = {"index": str(error)}
    for topic, gap in gaps.items():
        if gap:
            detail, _, fix = gap.partition(". ")
            yield warned(f"{engine.name} {topic}", detail, fix)


def mcp_servers(repo: Repo, installed: InstallRecord) -> Iterator[Check]:
    """Hosts that start the same server share one try."""
    hosts_by_launch: dict[_Launch, list[str]] = {}
    for host in installed.hosts:
        if host not in fragments.HOSTS:
            continue
        for engine in _wired_engines(installed):
            outcome = _launch(repo, installed, host, engine)
            if isinstance(outcome, Check):
                yield outcome
            else:
                hosts_by_launch.setdefault(outcome, []).append(host)
    for launch, hosts in hosts_by_launch.items():
        yield _handshake(repo, launch, ", ".join(hosts))


def _wired_engines(installed: InstallRecord | None) -> list[Engine]:
    names = installed.engines if installed else []
    return [engines.get(name) for name in names if name in engines.MODULES]


def _version(repo: Repo, engine: Engine, command: list[str], install: str) -> Check:
    try:
        status, output = processes.run([*command, "--version"], repo.root)
    except KitError as error:
        status, output = 1, str(error)
    match = re.search(r"\d+\.\d+\.\d+[\w.+-]*", output)
    if status or not match:
        detail = f"{engine.title} does not start: {processes.last_line(output)}"
        return failed(engine.name, detail, f"repair or remove that install, then {install}")
    version, tested = match.group(), engines.indexer_of(engine.name).version
    if version != tested:
        detail = f"{engine.title} {version}, and the kit is tested with {tested}"
        return warned(engine.name, detail, f"if refreshes misbehave, install {tested}")
    return passed(engine.name, f"{engine.title} {tested}")


def _launch(repo: Repo, installed: InstallRecord, host: str, engine: Engine) -> _Launch | Check:
    section, title = fragments.load(host)["server"], fragments.load(host)["title"]
    try:
        entries = wired.server_entries(repo, host, engine.name)
    except (KitError, OSError) as error:
        return failed("MCP server", str(error), f"correct that, then {RUN_INIT}")
    written = [servers.words(value) for value in installed.written_values()]
    for entry in entries:
        argv = servers.words(entry)
        variables = _variables(entry, section)
        by_team = argv[:2] == [CLI, "mcp"] and not variables and not section.get("perUser")
        if argv and (argv in written or by_team):
            return _Launch(tuple(argv), variables)
    if not entries or section.get("proxy"):
        return failed("MCP server", f"{title} lacks the kit's entry for {engine.title}", RUN_INIT)
    return skipped("MCP server", f"the entry for {title} is not the kit's, so it was not started")


def _variables(entry: Any, section: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    variables = merging.value_at(entry, (section.get("environmentKey", "env"),))
    if not isinstance(variables, dict):
        return ()
    literal = []
    for name, value in variables.items():
        if not re.search("[${]", str(value)):  # what a host would expand is left to the environment
            literal.append((name, str(value)))
    return tuple(literal)


def _handshake(repo: Repo, launch: _Launch, hosts: str) -> Check:
    argv, variables = list(launch.argv), dict(launch.variables)
    try:
        with processes.conversation(argv, repo.root, variables) as request:
            request("initialize", _HELLO)
            request("notifications/initialized", {})
            tools = request("tools/list", {}).get("tools")
        if not tools:
            raise KitError("it lists no tools")
    except KitError as error:
        return failed("MCP server", f"for {hosts}: {error}", RUN_INIT)
    return passed("MCP server", f"answers with {count(len(tools), 'tool')} for {hosts}")
