"""Runs a wired command in probe mode, in which the kit only names its version."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from gitnexus_kit import __version__, executables
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install.doctor import history, processes
from gitnexus_kit.install.doctor.check import Check, failed, passed, skipped
from gitnexus_kit.install.wired import RUN_INIT
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote

_ANSWER = re.compile(r"gitnexus-kit probe ([\w+-]+(?:\.[\w+-]+)*)")


def run(
    repo: Repo,
    name: str,
    hook: str,
    argv: list[str],
    program: str,
    stdin: str = "",
    denial: dict[str, Any] | None = None,
) -> Check:
    """`program` is the kit's script that `argv` should reach; `hook` is what it was wired for.

    `denial` is the document that the host has to get.
    """
    if not (shell := _located(repo, argv[0])):
        return skipped(name, f"it cannot be tried here, because {quote(argv[0])} was not found")
    argv = [shell, *argv[1:]]
    try:
        status, output = processes.run(argv, repo.root, stdin, {"GITNEXUS_PROBE": "1"})
        answer = _ANSWER.search(output)
        if answer is None or status:
            return _why_no_answer(repo, name, program, output)
    except KitError as error:
        return failed(name, f"the hook did not run: {error}", RUN_INIT)
    version = answer.group(1)
    if version != __version__:
        detail = f"the hook runs version {version}, and this is version {__version__}"
        return failed(name, detail, f"{RUN_INIT} from the install that you want to keep")
    if denial and _first_document(output) != denial:
        first = processes.last_line(output.strip().partition("\n")[0])
        detail = f"the host would not understand the block, because the output starts with: {first}"
        return failed(name, detail, "keep your shell's start-up files from printing")
    return passed(name, f"answers; {history.last_fired(repo, hook)}")


def _located(repo: Repo, program: str) -> str | None:
    """Git for Windows keeps its shells beside itself, and off PATH."""
    if os.path.dirname(program):
        return program
    above_git = Path(os.path.realpath(executables.git(repo.root) or os.sep)).parents[:3]
    folders = []
    for top in above_git:
        folders += [str(top / "bin"), str(top / "usr/bin")]
    return executables.which(program, os.pathsep.join([*os.get_exec_path(), *folders]), repo.root)


def _first_document(output: str) -> Any:
    try:
        document, _ = json.JSONDecoder().raw_decode(output.lstrip())
    except ValueError:
        return None
    return document


def _why_no_answer(repo: Repo, name: str, program: str, output: str) -> Check:
    """The wiring hides a broken kit from the hosts, so the program is asked directly."""
    if executables.which(program, root=repo.root) is None:
        if program.startswith("gitnexus-kit"):
            return failed(name, f"{program} is not on PATH", "add the kit's folder to PATH")
        return failed(name, f"{quote(program)} is gone or cannot be run", RUN_INIT)
    _, direct = processes.run([program], repo.root, env={"GITNEXUS_PROBE": "1"})
    reason = processes.last_line(output) or processes.last_line(direct) or "it printed nothing"
    fix = f"reinstall the kit and {RUN_INIT}"
    if program.startswith("gitnexus-kit"):
        fix = f"put the kit's folder on the PATH that your shell's start-up files set, or {fix}"
    return failed(name, f"the hook did not answer: {reason}", fix)
