"""Runs a wired command in probe mode, in which the kit only names its version."""

from __future__ import annotations

import re
import shutil

from gitnexus_kit import __version__
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install.doctor import history, processes
from gitnexus_kit.install.doctor.check import Check, failed, passed
from gitnexus_kit.install.wired import RUN_INIT
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote

_ANSWER = re.compile(r"gitnexus-kit probe ([\w+-]+(?:\.[\w+-]+)*)")


def run(repo: Repo, name: str, hook: str, argv: list[str], program: str, stdin: str = "") -> Check:
    """`program` is the kit's script that `argv` should reach; `hook` is what it was wired for."""
    try:
        status, output = processes.run(argv, repo.root, stdin, {"GITNEXUS_PROBE": "1"})
        answer = _ANSWER.search(output)
        if answer is None or status:
            return _silence(repo, name, program, output)
    except KitError as error:
        return failed(name, f"the hook did not run: {error}", RUN_INIT)
    if answer[1] != __version__:
        detail = f"the hook runs version {answer[1]}, and this is version {__version__}"
        return failed(name, detail, f"{RUN_INIT} from the install that you want to keep")
    return passed(name, f"answers; {history.last_fired(repo, hook)}")


def _silence(repo: Repo, name: str, program: str, output: str) -> Check:
    """The wiring hides a broken kit from the hosts, so the program is asked directly."""
    if shutil.which(program) is None:
        if program.startswith("gitnexus-kit"):
            return failed(name, f"{program} is not on PATH", "add the kit's folder to PATH")
        return failed(name, f"{quote(program)} is gone or cannot be run", RUN_INIT)
    _, direct = processes.run([program], repo.root, env={"GITNEXUS_PROBE": "1"})
    reason = processes.last_line(output) or processes.last_line(direct) or "it printed nothing"
    return failed(name, f"the hook did not answer: {reason}", f"reinstall the kit and {RUN_INIT}")
