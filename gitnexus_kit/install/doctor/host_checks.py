"""Runs each agent host's hook as the host would."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments, host_files, wired
from gitnexus_kit.install.doctor import probe
from gitnexus_kit.install.doctor.check import Check, failed, skipped
from gitnexus_kit.install.hook_entries import GUARD, commands
from gitnexus_kit.install.programs import PORTABLE, Programs
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files

# Loads the plugin as OpenCode does, and prints why it refuses a graph query.
_PLUGIN_DRIVER = """
import { readFileSync } from "node:fs";
const plugin = await import("data:text/javascript;base64," + readFileSync(0).toString("base64"));
const hooks = await Object.values(plugin)[0]({ directory: process.cwd() });
const call = hooks["tool.execute.before"]({ tool: "gitnexus_impact" }, { args: {} });
await call.catch((error) => console.log(error.message));
"""


def hooks(repo: Repo, settings: Settings, installed: InstallRecord) -> Iterator[Check]:
    kinds = fragments.needs(repo, settings)
    candidates = (Programs(installed.programs), PORTABLE)
    for host in installed.hosts:
        name = f"{host} hooks"
        if problem := wired.host_problem(repo, host, kinds):
            harmless = wired.NO_LONGER_NEEDED in problem
            yield Check.of_problem(name, problem, "warn" if harmless else "fail")
            if not harmless:
                continue
        if "plugin" in fragments.load(host):
            yield _plugin(repo, name, host, kinds, candidates)
        elif "hooks" in fragments.load(host):
            yield _command(repo, name, host, candidates)


def _command(repo: Repo, name: str, host: str, candidates: tuple[Programs, ...]) -> Check:
    fragment, present = fragments.load(host), wired.host_hooks(repo, host)
    for programs in candidates:
        expected = fragments.hooks(host, ["always"], programs)
        if all(
            _commands(present[event]) == _commands(expected.get(event, [])) for event in present
        ):
            command = commands(expected[fragment["probe"]["event"]][0])[0]
            by_powershell = os.name == "nt" and "windowsShell" in fragment["hooks"]
            shell = ["powershell", "-NoProfile", "-Command"] if by_powershell else ["sh", "-c"]
            payload = fragments.fill(fragment["probe"]["payload"], {"{{root}}": repo.root})
            guard = programs.path(GUARD)
            return probe.run(repo, name, host, [*shell, command], guard, json.dumps(payload))
    detail = f"a command in {fragment['hooks']['file']} is not the one that this install writes"
    return failed(name, detail, wired.RUN_INIT)


def _commands(entries: list[dict[str, object]]) -> set[str]:
    return {command for entry in entries for command in commands(entry)}


def _plugin(
    repo: Repo, name: str, host: str, kinds: list[str], candidates: tuple[Programs, ...]
) -> Check:
    fragment = fragments.load(host)
    file = fragment["plugin"]
    present = files.read(fragments.locate(repo, file))
    for programs in candidates:
        if present == host_files.render(fragment["files"][file], kinds, programs):
            node = shutil.which("node")
            if node is None:
                return skipped(name, "running the plugin needs Node, which is not on PATH")
            argv = [node, "--input-type=module", "--eval", _PLUGIN_DRIVER]
            return probe.run(repo, name, host, argv, programs.path(GUARD), os.fsdecode(present))
    detail = f"{file} is not the plugin that this install writes"
    return failed(name, detail, f"delete {Path(file).name} and {wired.RUN_INIT}")
