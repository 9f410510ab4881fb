"""Runs each agent host's hook as the host would."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gitnexus_kit import executables, hosts
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.guard.probe import PROBE_BLOCK
from gitnexus_kit.guard.scopes import USER
from gitnexus_kit.install import fragments, host_files, starts, user_wide, wired
from gitnexus_kit.install.doctor import probe
from gitnexus_kit.install.doctor.check import Check, failed, skipped, warned
from gitnexus_kit.install.hook_entries import GUARD, Hooks, all_commands, commands
from gitnexus_kit.install.programs import PORTABLE, Programs
from gitnexus_kit.install.record import InstallRecord
from gitnexus_kit.model import KitError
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
            yield from _commands(repo, name, host, candidates)


def user_hooks(repo: Repo, installed: InstallRecord) -> Iterator[Check]:
    programs = Programs(installed.programs)
    for host in installed.hosts:
        fragment = fragments.load(host)
        if "hooks" not in fragment:
            continue
        name, wanted = f"{host} user hooks", fragments.hooks(host, ["always"], programs, scope=USER)
        try:
            present = user_wide.hooks_of(host)
        except (KitError, OSError) as error:
            yield failed(name, str(error), f"correct that, then {user_wide.RUN_INIT}")
            continue
        if present.keys() != wanted.keys() or all_commands(present) != all_commands(wanted):
            yield failed(name, "they are not the ones that this install writes", user_wide.RUN_INIT)
        else:
            own_probe, *_ = fragment["probes"]
            yield _in_each_way(repo, name, host, own_probe, programs, wanted)


def _commands(repo: Repo, name: str, host: str, candidates: tuple[Programs, ...]) -> list[Check]:
    fragment, present = fragments.load(host), wired.host_hooks(repo, host)
    if not present:
        return [skipped(name, "it runs the main checkout's hooks here, so run `doctor` there")]
    programs = _written_by(host, present, candidates)
    if programs is None:
        detail = f"a command in {fragment['hooks']['file']} is not the one that this install writes"
        return [failed(name, detail, wired.RUN_INIT)]
    own, *guests = fragment["probes"]
    check = _in_each_way(repo, name, host, own, programs, present)
    if check.status == "fail":
        return [check]
    if problem := wired.team_problem(repo, host):
        return [Check.of_problem(name, problem, "warn")]
    checks = [check]
    for guest in guests:  # other hosts load the file too, but this user may not have them
        result = _in_each_way(repo, f"{name} in {guest['guest']}", host, guest, programs, present)
        checks.append(replace(result, status="warn") if result.status == "fail" else result)
    if own.get("inlinesPayload") and starts.uses_fish():
        detail = "fish has no here-documents, so a version that sends one runs no hook under fish"
        checks.append(warned(f"{host} shell", detail, "start that version with SHELL=/bin/sh"))
    return checks


def _written_by(host: str, present: Hooks, candidates: tuple[Programs, ...]) -> Programs | None:
    """A command that the kit would not write is never run."""
    for programs in candidates:
        expected = fragments.hooks(host, ["always"], programs)
        if all(
            all_commands({event: entries}) == all_commands({event: expected.get(event, [])})
            for event, entries in present.items()
        ):
            return programs
    return None


def _in_each_way(
    repo: Repo, name: str, host: str, query: dict[str, Any], programs: Programs, present: Hooks
) -> Check:
    """Sends a graph query that the guard has to block. The first failure, if there is one."""
    first_entry, *_ = present[query["event"]]
    command, *_ = commands(first_entry)
    payload = fragments.fill(query["payload"], {"{{root}}": repo.root})
    denial = _denial(host, {"hook_event_name": query["event"], **payload})
    for start in starts.of(query):
        argv, stdin = start.invocation(command, json.dumps(payload))
        check = probe.run(repo, name, host, argv, programs.path(GUARD), stdin, denial)
        if check.status == "fail":
            return replace(check, detail=f"{check.detail} ({start})")
    return check


def _denial(wired_for: str, payload: dict[str, Any]) -> dict[str, Any] | None:
    sender = hosts.sender(wired_for, payload)
    call = sender.parse(payload)
    return sender.reply(payload, call, PROBE_BLOCK) if call else None


def _plugin(
    repo: Repo, name: str, host: str, kinds: list[str], candidates: tuple[Programs, ...]
) -> Check:
    fragment = fragments.load(host)
    file = fragment["plugin"]
    present = files.read(fragments.locate(repo, file))
    for programs in candidates:
        if present == host_files.render(fragment["files"][file], kinds, programs):
            node = executables.which("node", root=repo.root)
            if node is None:
                return skipped(name, "running the plugin needs Node, which is not on PATH")
            argv = [node, "--input-type=module", "--eval", _PLUGIN_DRIVER]
            return probe.run(repo, name, host, argv, programs.path(GUARD), os.fsdecode(present))
    detail = f"{file} is not the plugin that this install writes"
    return failed(name, detail, f"delete {Path(file).name} and {wired.RUN_INIT}")
