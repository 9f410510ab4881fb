"""The MCP server entry of each engine, laid over the user's own entry where there is one."""

from __future__ import annotations

import os
import re
from typing import Any

from gitnexus_kit import engines
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.install import fragments
from gitnexus_kit.install.merging import Values, value_at
from gitnexus_kit.install.programs import CLI
from gitnexus_kit.install.server_lists import ServerList
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.state.files import short_key
from gitnexus_kit.text import quote

# By engine. None where the engine is not installed.
Commands = dict[str, list[str] | None]

_RUNNERS = re.compile(r"npx|npm|pnpm|pnpx|yarn|bunx?|node|cmd|uvx?|pipx|python[\d.]*")
_NODE_PACKAGE = re.compile(r"[/\\]node_modules[/\\]([^/\\]*)")
# A runner's options whose value may bear the engine's name without being its program.
_PACKAGE_OPTIONS = ("--from", "--with", "--spec", "--package", "-p", "--directory", "--project")


def list_with_own_entry(
    space: Workspace, lists: list[ServerList], engine: Engine
) -> ServerList | None:
    """The one in which the user or the team has this engine's server, so that none is doubled."""
    for server_list in lists:
        document = space.without_the_kit(server_list.file, server_list.is_toml)
        for name, entry in server_list.entries_in(document).items():
            if name == engine.name or serves(engine, entry):
                return server_list
    return None


def entries(
    space: Workspace, host: str, server_list: ServerList, commands: Commands, theirs: dict[str, Any]
) -> Values:
    section, path = fragments.load(host)["server"], os.path.realpath(server_list.file)
    listed = server_list.entries_in(theirs)
    values: dict[str, Any] = {}
    for engine_name, command in commands.items():
        engine = engines.get(engine_name)
        name = _name_of_theirs(engine, listed)
        own = listed.get(name)
        _name_other_index(space, section, path, engine, name, own)
        argv, variables = _launch(space, host, path, engine, command, own)
        if section.get("perUser"):
            name, own = _entry_for_this_repository(space, path, engine, listed, name, argv)
        elif _is_for_team(space, path) and _shadows(engine, listed):
            values[name] = None
            values[_team_name(engine)] = listed.get(_team_name(engine), own)
            _say_team_name(space, engine)
            continue
        elif own is not None and _stays(space, section, path, engine, own):
            if section.get("proxy") and CLI not in " ".join(words(own)):
                space.say(
                    f"{quote(name)} in {space.show(path)} is not started in a way that the kit "
                    "knows, so it stays unguarded. Point it at `gitnexus-kit mcp`."
                )
            continue
        elif argv[0] == CLI and _program(own) != CLI:
            name, own = _entry_for_the_team(space, path, engine, listed, name)
        values[name] = entry_for(section, engine, argv, variables, own or {})
    return {(*server_list.keys, name): entry for name, entry in values.items()}


def words(entry: Any) -> list[str]:
    """An entry's command line, in any host's shape."""
    command = entry.get("command") if isinstance(entry, dict) else None
    if isinstance(command, dict):  # as older versions of Zed wrote it
        return words({**command, "command": command.get("path")})
    if isinstance(command, str):
        arguments = entry.get("args")
        command = [command, *(arguments if isinstance(arguments, list) else [])]
    return [str(word) for word in command] if isinstance(command, list) else []


def _program(entry: Any) -> str:
    argv = words(entry)
    return argv[0] if argv else ""


def serves(engine: Engine, entry: Any) -> bool:
    argv = words(entry)
    if _stem(_program(entry)) == CLI:
        if "--engine" not in argv:
            return engine.name == engines.DEFAULT
        after_option = argv[argv.index("--engine") + 1 :]
        return after_option[:1] == [engine.name]
    names = set(map(_stem, argv))
    for word in argv:
        names.update(_NODE_PACKAGE.findall(word))
    return not names.isdisjoint(engines.calls_of(engine.name).programs)


def _name_other_index(
    space: Workspace, section: dict[str, Any], path: str, engine: Engine, name: str, own: Any
) -> None:
    """Checks and refreshes run without a server's variables, so they may miss its index."""
    given = value_at(own, (section.get("environmentKey", "env"),))
    if "proxy" in section or not isinstance(given, dict):
        return
    for variable in engine.variables:
        if variable not in given:
            continue
        value = str(given[variable])
        if value != os.environ.get(variable) and not re.search("[${]", value):
            space.say(
                f"{quote(name)} in {space.show(path)} sets {variable}, which refreshes do not see. "
                "Export the same value where the agent and git start, or the kit cannot keep "
                "a moved index fresh."
            )


def _name_lacking_variables(
    space: Workspace, section: dict[str, Any], path: str, own: Any, private: list[str]
) -> None:
    given = value_at(own, (section.get("environmentKey", "env"),))
    lacking = [name for name in private if not isinstance(given, dict) or name not in given]
    if lacking:
        space.say(
            f"Your server in {space.show(path)} needs {', '.join(lacking)} to search by meaning. "
            "The kit writes no endpoint into a repository, since it may hold a secret. "
            "Export that where the agent starts, or remove your entry and run `init` again."
        )


def _stem(word: str) -> str:
    """A program's name without its folder, version or extension."""
    *_, file_name = re.split(r"[/\\]", word)
    stem, *_ = re.split(r"[@.=]", file_name)
    return stem.lower()


def _name_of_theirs(engine: Engine, listed: dict[str, Any]) -> str:
    if engine.name in listed:
        return engine.name
    for name, entry in listed.items():
        if serves(engine, entry) and _is_plain(engine, entry):
            return name
    return engine.name


def _is_plain(engine: Engine, entry: Any) -> bool:
    """Not a URL, a container or a wrapper script, none of which the kit could stand in for."""
    argv = words(entry)
    if not argv or isinstance(entry["command"], dict):
        return False
    program = _stem(argv[0])
    if _RUNNERS.fullmatch(program):
        return serves(engine, {"command": [word for word in argv if "://" not in word]})
    return program in (CLI, *engines.calls_of(engine.name).programs)


def _is_the_kits_to_start(own: Any) -> bool:
    """The proxy takes no options, so an entry of the user's own stays the engine's."""
    return own is None or _stem(_program(own)) == CLI


def _stays(space: Workspace, section: dict[str, Any], path: str, engine: Engine, own: Any) -> bool:
    """A team's entry must go on working for those who lack the kit, so hooks alone guard it."""
    return not _is_plain(engine, own) or (_is_for_team(space, path) and not section.get("proxy"))


def _is_for_team(space: Workspace, path: str) -> bool:
    return space.record.shared or space.is_tracked(path)


def _team_name(engine: Engine) -> str:
    """Hosts let a project's entry replace a user's own of the same name, even one that fails."""
    return f"{engine.name}-kit"


def _shadows(engine: Engine, listed: dict[str, Any]) -> bool:
    return words(listed.get(engine.name))[:2] == [CLI, "mcp"]


def _say_team_name(space: Workspace, engine: Engine) -> None:
    space.say(
        f"The team's server is named {_team_name(engine)}, so that a teammate without the kit "
        f"keeps their own {engine.name} server. Use that name in permission rules."
    )


def _entry_for_the_team(
    space: Workspace, path: str, engine: Engine, listed: dict[str, Any], name: str
) -> tuple[str, Any]:
    """It needs the kit, so it takes the place of no entry that works without."""
    _say_team_name(space, engine)
    inherited = _left_beside(space, path, engine, name, listed.get(name))
    return _team_name(engine), listed.get(_team_name(engine), inherited)


def _left_beside(space: Workspace, path: str, engine: Engine, name: str, own: Any) -> Any:
    """Names an entry that stays beside the proxy's, and gives what the proxy's takes from it."""
    if own is not None and CLI not in " ".join(words(own)):
        space.say(
            f"{quote(name)} in {space.show(path)} reaches {engine.title} without the guard. "
            "Switch it off while you work in this repository."
        )
    return {"env": own["env"]} if isinstance(own, dict) and "env" in own else {}


def _launch(
    space: Workspace, host: str, path: str, engine: Engine, command: list[str] | None, own: Any
) -> tuple[list[str], dict[str, str]]:
    section, programs = fragments.load(host)["server"], space.programs_for(path)
    if command and programs.folder and not section.get("proxy"):
        server = engines.indexer_of(engine.name).server(space.repo, command)
        variables = {key: value for key, value in server.env.items() if value is not None}
        private = [key for key, value in server.private_env.items() if value]
        if not _is_the_kits_to_start(own):
            _name_lacking_variables(space, section, path, own, private)
            return server.argv, variables
        by_kit = [programs.path(CLI), "mcp", "--engine", engine.name]
        if "startedByKit" in section:  # the host may run the server without the hooks
            return [*by_kit, *section["startedByKit"]], variables
        if private:  # the kit supplies them as it starts the server
            return [*by_kit, "--unless-hooked", host, "--repo", space.repo.root], variables
        return server.argv, variables
    argv = [programs.path(CLI), "mcp"]
    if space.record.engines != [engines.DEFAULT]:
        argv += ["--engine", engine.name]
    if section.get("perUser") or (section.get("namesRepository") and programs.folder):
        argv += ["--repo", space.repo.root]
    return argv, {}


def _entry_for_this_repository(
    space: Workspace, path: str, engine: Engine, listed: dict[str, Any], name: str, argv: list[str]
) -> tuple[str, dict[str, Any]]:
    """A per-user file serves every project, so no entry in it is taken over."""
    own = listed.get(name)
    inherited = _left_beside(space, path, engine, name, own)
    touched = space.record.files.get(path)
    known = {str(keys[-1]): value for keys, value in touched.values.items()} if touched else {}
    for other, entry in {**known, **listed}.items():
        if serves(engine, entry) and words(entry)[-2:] == argv[-2:]:
            return other, listed.get(other, inherited)
    if own is None:
        return name, {}
    folder = re.sub(r"\W+", "-", os.path.basename(space.repo.root), flags=re.ASCII)[:20]
    return f"{engine.name}-{folder}-{short_key(space.repo.root)[:4]}", inherited


def _their_options(engine: Engine, argv: list[str], theirs: list[str]) -> list[str]:
    """What follows the server's subcommand, or its program if it has none. The proxy takes none."""
    if not theirs or CLI in (_stem(argv[0]), _stem(theirs[0])):
        return []
    for at, word in enumerate(theirs):
        if at and theirs[at - 1] in _PACKAGE_OPTIONS:
            continue
        is_program = len(argv) == 1 and _stem(word) in engines.calls_of(engine.name).programs
        if is_program or word == argv[-1]:
            return theirs[at + 1 :]
    return []


def entry_for(
    section: dict[str, Any],
    engine: Engine,
    argv: list[str],
    variables: dict[str, str],
    own: dict[str, Any],
) -> dict[str, Any]:
    theirs = words(own)
    argv = argv + _their_options(engine, argv, theirs)
    values = {
        "{{argv}}": argv,
        "{{program}}": argv[0],
        "{{arguments}}": argv[1:],
        "{{variables}}": list(engine.variables),
    }
    ours = fragments.fill(section["entry"], values)
    launch = {key: ours[key] for key in ("command", "args") if key in ours}
    entry = {**own, **launch} if theirs else {**ours, **own, **launch}
    key = section.get("environmentKey", "env")
    if variables:
        own_variables = own[key] if isinstance(own.get(key), dict) else {}
        entry[key] = {**variables, **own_variables}
    return entry
