"""Reads back what is wired now, and compares it with what the settings call for."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from gitnexus_kit import __version__, engines, text
from gitnexus_kit.engines import pins
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import (
    fragments,
    hook_entries,
    hook_folder,
    merging,
    server_lists,
    servers,
)
from gitnexus_kit.install.draft import MOST_BYTES
from gitnexus_kit.install.editors import blocks, json_tree
from gitnexus_kit.install.editors.encoding import decode
from gitnexus_kit.install.hook_folder import FILE_NAMES, LEGACY
from gitnexus_kit.install.programs import PORTABLE, Programs
from gitnexus_kit.install.record import InstallRecord, shown
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files

RUN_INIT = "run `gitnexus-kit init`"
NO_LONGER_NEEDED = "the settings no longer need"
_MARK_IN_STRING = "a comment mark inside a string"
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//.*|/\*(?s:.*?)\*/')


def document(path: str) -> dict[str, Any]:
    return merging.read(path, text.read_bytes(path, MOST_BYTES), path.endswith(".toml"))


def host_hooks(repo: Repo, host: str) -> hook_entries.Hooks:
    section = fragments.load(host)["hooks"]
    return hook_entries.ours(document(fragments.locate(repo, section["file"])))


def problems(repo: Repo, settings: Settings, installed: InstallRecord) -> list[str]:
    """Each ends in its fix. Reads a few small files, and asks git where its hooks are."""
    kinds = fragments.needs(repo, settings)
    candidates = [
        environment_problem(installed),
        version_problem(installed),
        server_problem(repo, installed),
    ]
    for host in installed.hosts:
        candidates.append(host_problem(repo, host, kinds) or _lost_server(repo, host, installed))
    candidates += [team_problem(repo, host) for host in installed.hosts]
    candidates.append(_hooks_folder_problem(repo, installed))
    lost = [shown(repo, path) for path in installed.git_hooks if not _has_block(path)]
    if lost:
        candidates.append(f"The kit's lines are gone from {', '.join(lost)}; {RUN_INIT}")
    return [problem for problem in candidates if problem]


def environment_problem(installed: InstallRecord) -> str | None:
    guard = Programs(installed.programs).path(hook_entries.GUARD)
    interpreter = _interpreter_of(guard)
    if not os.path.exists(guard):
        cause = f"{text.quote(guard)} is gone"
    elif interpreter and not os.path.exists(interpreter):
        cause = f"its Python, {text.quote(interpreter)}, is gone"
    else:
        return None
    return f"The kit's environment was deleted or moved ({cause}), so no hook runs; {RUN_INIT}"


def server_problem(repo: Repo, installed: InstallRecord) -> str | None:
    entries = installed.written_values()
    programs = [entry.get("command") for entry in entries if isinstance(entry, dict)]
    for engine in installed.engines:  # what an entry that starts the kit comes down to
        if command := pins.pinned(repo, engine):
            programs.append(command[0])
    for program in programs:
        if isinstance(program, str) and os.path.isabs(program) and not os.path.exists(program):
            return f"The graph server cannot start, since {text.quote(program)} is gone; {RUN_INIT}"
    return None


def version_problem(installed: InstallRecord) -> str | None:
    if installed.kit_version == __version__:
        return None
    return f"The hooks were wired by version {installed.kit_version}, not {__version__}; {RUN_INIT}"


def host_problem(repo: Repo, host: str, kinds: list[str]) -> str | None:
    try:
        fragment = fragments.load(host)
        title = fragment["title"]
        if "plugin" in fragment:
            return _plugin_problem(title, fragments.locate(repo, fragment["plugin"]), kinds)
        if "hooks" not in fragment:
            return None
        present_hooks = _matchers(host_hooks(repo, host))
    except (KitError, OSError) as error:
        return f"{error}; correct that, then {RUN_INIT}"
    name = fragment["hooks"]["file"]
    if not present_hooks and main_checkout_guards(repo, host, kinds):
        return None
    if not present_hooks:
        return f"{title} is not guarded: {name} has none of the kit's hooks; {RUN_INIT}"
    if problem := rejection(repo, host, files.read(fragments.locate(repo, name))):
        return problem
    wanted = {kind: _matchers(fragments.hooks(host, [kind], PORTABLE)) for kind in kinds}
    lacking = [kind for kind in kinds if wanted[kind] - present_hooks]
    if "always" in lacking:
        return f"The kit's hooks for {title} in {name} are incomplete or out of date; {RUN_INIT}"
    if lacking:
        tools = ", ".join(lacking)
        return f"The settings or notes need hooks that {title} lacks ({tools}); {RUN_INIT}"
    if present_hooks.difference(*wanted.values()):
        return f"{title} has hooks that {NO_LONGER_NEEDED}; {RUN_INIT}"
    return None


def main_checkout_guards(repo: Repo, host: str, kinds: list[str]) -> bool:
    """Whether the host runs the main checkout's hooks in this worktree, and those are enough."""
    parent, name = os.path.split(repo.common_dir)
    is_linked = repo.git_dir != repo.common_dir and name == ".git"
    if not (is_linked and fragments.load(host)["hooks"].get("servesWorktrees")):
        return False
    try:
        present = host_hooks(repo._replace(root=parent), host)
    except (KitError, OSError):
        return False
    return _matchers(fragments.hooks(host, kinds, PORTABLE)) <= _matchers(present)


def team_problem(repo: Repo, host: str) -> str | None:
    """For hooks that came with the clone, in a file that only `init --shared` renews."""
    try:
        name = fragments.load(host).get("hooks", {}).get("sharedFile")
        present = hook_entries.ours(document(fragments.locate(repo, name))) if name else {}
    except (KitError, OSError):
        return None
    if not present or _matchers(fragments.hooks(host, ["always"], PORTABLE)) <= _matchers(present):
        return None
    fix = "run `gitnexus-kit init --shared`, and commit that file"
    return f"The kit's hooks in {name} are out of date; {fix}"


def server_entries(repo: Repo, host: str, engine_name: str) -> list[Any]:
    """The entries for an engine, in all the lists that the host reads for this checkout."""
    entries = []
    for server_list in server_lists.of_checkout(repo, host, shared=False):
        for name, entry in server_list.entries_in(document(server_list.file)).items():
            if name == engine_name or servers.serves(engines.get(engine_name), entry):
                entries.append(entry)
    return entries


def _lost_server(repo: Repo, host: str, installed: InstallRecord) -> str | None:
    for name in installed.engines:
        if name not in engines.MODULES:
            continue
        try:
            if not server_entries(repo, host, name):
                title = fragments.load(host)["title"]
                return f"{title} has no server entry for {name} in this checkout; {RUN_INIT}"
        except (KitError, OSError) as error:
            return f"{error}; correct that, then {RUN_INIT}"
    return None


def rejection(repo: Repo, host: str, data: bytes) -> str | None:
    """The kit reads more forms of JSON than the hosts do, and some skip a file without a word."""
    fragment, source = fragments.load(host), decode(data)
    lines = json_tree.departures_from_json(source)
    if (codec := json.detect_encoding(data)) != "utf-8":
        lines["a byte order mark" if codec == "utf-8-sig" else "UTF-16"] = 1
    if line := _comment_mark_in_string(source):
        lines[_MARK_IN_STRING] = line
    for departure in fragment["hooks"].get("rejects", ()):
        if departure not in lines:
            continue
        fix = "save that file as plain JSON in UTF-8"
        if departure == _MARK_IN_STRING:
            fix = r"write `//` there as `\/\/`, and `/*` as `/\u002a`"
        return (
            f"{fragment['title']} is not guarded: it does not load a file with {departure}, as in "
            f"{fragment['hooks']['file']}:{lines[departure]}; {fix}"
        )
    section = fragment["hooks"]
    reason = _link(repo, section) or _unknown_part(section, data) or _switched_off(repo, section)
    return reason and f"{fragment['title']} is not guarded: {reason}"


def _comment_mark_in_string(source: str) -> int | None:
    """The first line where cutting out comments, without regard to strings, spoils the file."""
    last_close = source.rfind("*/")
    for match in _STRING_OR_COMMENT.finditer(source):
        token = match.group()
        if not token.startswith('"'):
            continue
        opened = token.rfind("/*")
        runs_on = opened >= 0 and "*/" not in token[opened + 1 :] and last_close > match.end()
        if "//" in token or runs_on:
            return json_tree.line_at(source, match.start())
    return None


def _link(repo: Repo, section: dict[str, Any]) -> str | None:
    if not section.get("rejectsLinks"):
        return None
    for name in (os.path.dirname(section["file"]), section["file"]):
        if os.path.islink(fragments.locate(repo, name)):
            return f"it loads no hooks through a link, and {name} is one; replace it with a copy"
    return None


def _unknown_part(section: dict[str, Any], data: bytes) -> str | None:
    content, parts = merging.read(section["file"], data), []
    if "onlyKeys" in section:
        parts += [f"the key {text.quote(key)}" for key in content if key not in section["onlyKeys"]]
        if "http" in hook_entries.handler_types(content):
            parts.append("an http handler")
    if "onlyEvents" in section and isinstance(content.get("hooks"), dict):
        unknown = [event for event in content["hooks"] if event not in section["onlyEvents"]]
        parts += [f"the unknown event {text.quote(event)}" for event in unknown]
    return f"it does not load {section['file']} with {parts[0]}; remove that" if parts else None


def _switched_off(repo: Repo, section: dict[str, Any]) -> str | None:
    """The first of the host's settings files that has the switch decides."""
    switch = section.get("switch", {})
    for name in switch.get("files", ()):
        try:
            value = merging.value_at(document(fragments.locate(repo, name)), tuple(switch["key"]))
        except (KitError, OSError):
            continue
        if value is switch["off"]:
            setting = f"{'.'.join(switch['key'])} to {json.dumps(value)}"
            return f"{name} sets {setting}; remove that setting"
        if value is not None:
            break
    return None


def _hooks_folder_problem(repo: Repo, installed: InstallRecord) -> str | None:
    """Setting up husky, for one, points git at another folder and leaves the old hooks intact."""
    scripts = [path for path in installed.git_hooks if os.path.basename(path) in FILE_NAMES]
    if not scripts:
        return None
    folder = hook_folder.find(repo)
    if any(os.path.dirname(path) in (folder.path, folder.husky_scripts) for path in scripts):
        return None
    return f"Git now runs the hooks in {shown(repo, folder.path)}, without the kit; {RUN_INIT}"


def _plugin_problem(title: str, path: str, kinds: list[str]) -> str | None:
    plugin = files.read(path)
    if not plugin:
        return f"{title} is not guarded: its plugin is gone; {RUN_INIT}"
    if json.dumps(kinds).encode() not in plugin:
        return f"{title}'s plugin hooks other tools than the settings or notes need; {RUN_INIT}"
    return None


def _matchers(hooks: hook_entries.Hooks) -> set[tuple[str, str]]:
    """Each event, with each matcher that it has."""
    matchers = set()
    for event, entries in hooks.items():
        for entry in entries:
            matchers.add((event, str(entry.get("matcher"))))
    return matchers


def _has_block(path: str) -> bool:
    """Installing or removing the pre-commit framework moves a hook between these two names."""
    plain = path.removesuffix(LEGACY)
    return any(blocks.body(files.read(name)) is not None for name in (plain, plain + LEGACY))


def _interpreter_of(script: str) -> str | None:
    opening = files.read(script)[:4096]  # on Windows it is a program, and no text
    if not opening.startswith(b"#!"):
        return None
    shebang, _, rest = os.fsdecode(opening).partition("\n")
    if rest.startswith("'''exec' "):  # the form for a path with spaces
        quoted, _, _ = rest.removeprefix("'''exec' ").partition(' "$0"')
        return quoted.strip("'\"")
    if not shebang.startswith("#!/"):
        return None
    interpreter, _, _ = shebang.removeprefix("#!").strip().partition(" -")
    return interpreter
