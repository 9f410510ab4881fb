"""Joins lefthook through its personal configuration file, which outlives `lefthook install`."""

from __future__ import annotations

import json
import os
import re
from typing import Any

import yaml

from gitnexus_kit.git import tracked_links
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install.editors import blocks
from gitnexus_kit.install.merging import value_at
from gitnexus_kit.install.programs import GITHOOK, Programs
from gitnexus_kit.install.workspace import Workspace

_PREFIXES = ("", ".", ".config/")
_EXTENSIONS = ("yml", "yaml", "toml", "json", "jsonc")
_KEYS = ("commands", "gitnexus-kit", "run")
# Keys above a `---` would make a document of their own.
_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*---[ \t]*\r?\n)?")


def local_file(repo: Repo) -> str | None:
    """None if the user's personal file is not YAML, or is a link that git tracks."""
    path = _existing(repo, "lefthook-local")
    if path is None:
        main = _existing(repo, "lefthook") or repo.path("lefthook.yml")
        path = main.rpartition("lefthook.")[0] + "lefthook-local.yml"
    usable = path.endswith((".yml", ".yaml")) and not tracked_links.find(repo.root, path)
    return os.path.realpath(path) if usable else None


def join(space: Workspace, hooks: list[str]) -> tuple[str, list[str]]:
    """The file and the hooks that it took. An edit is kept only if it reads back as meant."""
    path = local_file(space.repo)
    if path is None or not hooks:
        return "", []
    data = space.draft.read(path)
    merged = blocks.take_out(data) or b""
    if (theirs := _load(merged)) is None:
        return "", []
    runs = {hook: command(hook, space.programs_for(path)) for hook in hooks}
    joined = [hook for hook in hooks if hook not in theirs]
    lines = "".join(_lines((hook, *_KEYS), runs[hook], 0) for hook in joined)
    for hook in hooks:
        if hook in theirs and (nested := _within(merged, hook, runs[hook])):
            merged = nested
            joined.append(hook)
    made = data is None or blocks.made_the_file(data)
    start = _START.match(merged)
    at = start.end() if start else 0
    merged = merged[:at] + blocks.wrap(lines, made=made) + merged[at:]
    meant = _with_commands(theirs, {hook: runs[hook] for hook in joined})
    if joined and _load(merged) == meant and space.write(path, merged):
        space.private.add(path)
        return path, joined
    return "", []


def command_in(data: bytes | None, hook: str) -> str | None:
    run = value_at(_load(data), (hook, *_KEYS))
    return None if run is None else str(run)


def command(hook: str, programs: Programs) -> str:
    """Lefthook puts the hook's arguments in place of {0}."""
    program, run = programs.for_sh(GITHOOK), programs.run_in_sh(GITHOOK)
    outcome = "[ $? -ne 3 ]" if hook == "pre-commit" else ":"
    return f"! command -v {program} >/dev/null || {run} {hook} {{0}} || {outcome}"


def _within(data: bytes, hook: str, run: str) -> bytes | None:
    """Puts a block into the user's own section for a hook. None if that is not in block style."""
    node, keys = yaml.compose(data, yaml.SafeLoader), [hook, *_KEYS]
    while True:
        if not isinstance(node, yaml.MappingNode) or node.flow_style or not keys:
            return None
        inner = next((value for key, value in node.value if key.value == keys[0]), None)
        if inner is None:
            break
        node, keys = inner, keys[1:]
    first_key, _ = node.value[0]
    mark, lines = first_key.start_mark, data.splitlines(keepends=True)
    lines.insert(mark.line, blocks.wrap(_lines(tuple(keys), run, mark.column)))
    return b"".join(lines)


def _lines(keys: tuple[str, ...], run: str, column: int) -> str:
    nested = "\n".join(f"{' ' * (column + 2 * depth)}{key}:" for depth, key in enumerate(keys))
    return f"{nested} {json.dumps(run, ensure_ascii=False)}\n"


def _with_commands(theirs: dict[str, Any], runs: dict[str, str]) -> dict[str, Any]:
    meant = dict(theirs)
    for hook, run in runs.items():
        section = meant.get(hook, {})
        commands = {**section.get("commands", {}), "gitnexus-kit": {"run": run}}
        meant[hook] = {**section, "commands": commands}
    return meant


def _existing(repo: Repo, stem: str) -> str | None:
    for extension in _EXTENSIONS:
        for prefix in _PREFIXES:
            path = repo.path(f"{prefix}{stem}.{extension}")
            if os.path.exists(path):
                return path
    return None


def _load(data: bytes | None) -> dict[str, Any] | None:
    try:
        document = yaml.safe_load(data or b"") or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None
