"""Drives a real agent client through a script of host-neutral steps.

    query = Mcp("impact", {"target": "login", "direction": "upstream"})
    run = run_client("codex", [query, make_three_edits, query], root=root, env=env)
    assert "code graph is behind" in run.seen[1]

A plain function in the script runs between two steps, while the client waits for the model.
"""

import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.support.client_setups import SETUPS
from tests.support.process_group import end_process_group
from tests.support.scripted_model import ScriptedModel
from tests.support.tools import tool

TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Mcp:
    tool: str
    arguments: dict = field(default_factory=dict)
    server: str = "gitnexus"


@dataclass(frozen=True)
class Resource:
    uri: str
    server: str = "gitnexus"


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Read:
    path: str  # from the repository root


@dataclass(frozen=True)
class Edit:
    """Replaces whole lines. Most clients insist on a `Read` of the file first."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Run:
    opening: str  # what the model was shown before its first step
    seen: list[str]  # what it received after each step; functions are not steps
    afterwards: str  # what made it take further turns, such as a stop hook's reason
    output: str  # the client's own stdout and stderr


def _translate(setup, step, root):
    match step:
        case Mcp():
            return setup.mcp(step.server, step.tool, step.arguments)
        case Resource():
            return setup.resource(step.server, step.uri)
        case Shell():
            return setup.shell(step.command)
        case Read():
            return setup.read(str(root / step.path))
        case Edit():
            return setup.edit(str(root / step.path), step.old, step.new)
    return step  # a function, or a `Call` in the client's own words


def _run_to_end(command, cwd, env):
    # A file, because a pipe would stay open for as long as any background job holds it.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            outcome = process.wait(TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            outcome = "a timeout"
        finally:
            end_process_group(process)
        output.seek(0)
        return outcome, output.read().decode(errors="replace")


def run_client(host, script, *, root, env, cwd=None, servers=()):
    """Run `host` in `cwd` (default: `root`). `env` is a clean environment with a scratch HOME.

    The client waits for the MCP servers that the steps name, and for those in `servers`.
    """
    setup, root, home = SETUPS[host], Path(root), Path(env["HOME"])
    cwd = cwd or root
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    named = {step.server for step in script if isinstance(step, Mcp | Resource)}
    servers = sorted({*named, *servers})
    with ScriptedModel(setup.api, [_translate(setup, step, root) for step in script]) as model:
        # The model refuses to act as a proxy, so a request for any other host ends there.
        offline = {"HTTPS_PROXY": model.origin, "NO_PROXY": "127.0.0.1,localhost"}
        env = {**env, **offline, "TMPDIR": str(home / "tmp"), "PWD": str(cwd)}
        arguments, client_env = setup.launch(model.origin, env, root, servers)
        program = tool(host.partition("-")[0])
        outcome, output = _run_to_end([str(program), *arguments], cwd, env | client_env)
    if model.error:
        raise model.error
    steps = sum(not callable(step) for step in script)
    if outcome != 0 or len(model.received) <= steps:
        turns = f"{len(model.received)} of {steps + 1} turns"
        pytest.fail(f"{host} ended with {outcome} after {turns}:\n{output[-6000:]}")
    opening, *rest = model.received
    return Run(opening, rest[:steps], "\n".join(rest[steps:]), output)
