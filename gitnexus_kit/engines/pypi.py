"""Finds an engine that is a Python package, or installs it into an environment of its own."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from gitnexus_kit import executables
from gitnexus_kit.engines.indexer import Report
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, user
from gitnexus_kit.text import quote
from gitnexus_kit.trust.refusals import Refusal

_FINISHED = "installed"
_NEWEST_PYTHON_SOUGHT = 16
_FIRST_SAFE_PYTHON = (3, 11)  # before it, `python -c` always imports from the current folder
_VERSION_PROBE = "import sys; print(*sys.version_info[:3])"


@dataclass(frozen=True)
class Package:
    title: str
    program: str
    requirement: str  # the name, with extras
    version: str
    megabytes: int
    oldest_python: tuple[int, ...]
    python_below: tuple[int, ...] = (4,)

    def find(self, root: str | None = None) -> list[str] | None:
        """One on PATH, else the kit's own."""
        on_path = executables.which(self.program, root=root)
        if on_path and not self.objection([on_path]):
            return [on_path]
        return [self._script(self.program)] if self._is_installed() else None

    def objection(self, command: list[str]) -> str:
        """Why this install must not serve; empty if it may, or if a launcher picks its Python."""
        version = _python_version_of(command)
        if not version or version >= _FIRST_SAFE_PYTHON:
            return ""
        return (
            f"{quote(command[0])} runs on Python {_dotted(version)}, where {self.title} can import "
            f"a branch's modules; install it on Python {_dotted(self.oldest_python)} or later"
        )

    def install(self, report: Report) -> list[str]:
        folder = self._folder()
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not self._is_installed():
                python = self._python()
                report(
                    f"Installing {self.title} {self.version} into {folder} "
                    f"(about {self.megabytes} MB)."
                )
                try:
                    self._fill(python)
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                files.write(os.path.join(folder, _FINISHED), b"")
        return [self._script(self.program)]

    def packages_beside(self, command: list[str]) -> dict[str, str] | None:
        """The versions in the virtual environment that a command is from; None if there is none."""
        home = Path(os.path.realpath(command[0])).parent.parent
        if len(command) > 1 or not (home / "pyvenv.cfg").is_file():
            return None
        folders = [*home.glob("lib/*/site-packages/*.dist-info"), *home.glob("Lib/*/*.dist-info")]
        versions = {}
        for folder in folders:
            name, _, version = folder.stem.lower().partition("-")
            versions[name] = version
        return versions

    def version_of(self, command: list[str]) -> str:
        """Empty where the command is from no virtual environment."""
        name = self.requirement.partition("[")[0].replace("-", "_")
        return (self.packages_beside(command) or {}).get(name, "")

    def version_warnings(self, command: list[str]) -> list[str]:
        installed = self.version_of(command)
        if not installed or _numbers(installed) >= _numbers(self.version):
            return []
        return [
            f"This is {self.title} {installed}, and the kit is tested with {self.version}. "
            "Upgrade it if a refresh fails."
        ]

    def _fill(self, python: str) -> None:
        folder, pin = self._folder(), f"{self.requirement}=={self.version}"
        shutil.rmtree(folder, ignore_errors=True)  # what an interrupted install left
        try:
            self._run(python, "-m", "venv", folder)
        except KitError:
            # Debian's Python cannot put pip into an environment without an extra package.
            uv = executables.which("uv") or executables.which(
                "uv", path=sysconfig.get_path("scripts")
            )
            if not uv:
                raise
            self._run(python, "-m", "venv", "--clear", "--without-pip", folder)
            self._run(uv, "pip", "install", "--python", self._script("python"), pin)
        else:
            pip = [self._script("python"), "-m", "pip", "--disable-pip-version-check", "--no-input"]
            self._run(*pip, "install", "--no-user", "--no-compile", pin)
        if not os.path.exists(self._script(self.program)):
            raise KitError(f"installing {pin} gave no `{self.program}` command")

    def _run(self, *argv: str) -> None:
        environment = commands.clean_environment()
        for name in ("PYTHONPATH", "PYTHONHOME", "PIP_TARGET", "PIP_PREFIX"):
            environment.pop(name, None)
        done = subprocess.run(
            argv,
            cwd=os.path.dirname(self._folder()),  # `-m` would import a project's own venv.py
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            tail = "\n".join(done.stdout.strip().splitlines()[-8:])
            raise KitError(f"{self.title} {self.version} could not be installed:\n{tail}")

    def _python(self) -> str:
        """The kit's own interpreter if the engine runs on it, else one on PATH."""
        if self._runs_on(sys.version_info[:3]):
            return sys.executable
        names = [f"python3.{minor}" for minor in range(_NEWEST_PYTHON_SOUGHT, 9, -1)]
        for python in filter(None, map(executables.which, [*names, "python3", "python"])):
            if self._runs_on(_probe(python)):
                return python
        oldest, below = _dotted(self.oldest_python), _dotted(self.python_below)
        raise KitError(
            f"{self.title} needs Python {oldest} or later, below {below}, and none is on PATH. "
            f"Install one, or install the engine yourself: uv tool install '{self.requirement}'"
        )

    def _runs_on(self, version: tuple[int, ...]) -> bool:
        return self.oldest_python <= version < self.python_below

    def _is_installed(self) -> bool:
        """An environment also dies with the interpreter that it was made from."""
        parts = (os.path.join(self._folder(), _FINISHED), self._script("python"))
        program = self._script(self.program)
        return all(map(os.path.exists, (*parts, program))) and not self.objection([program])

    def _folder(self) -> str:
        return user.cache_path("engines", f"{self.program}-{self.version}")

    def _script(self, name: str) -> str:
        parts = ("Scripts", f"{name}.exe") if os.name == "nt" else ("bin", name)
        return os.path.join(self._folder(), *parts)


class PackageIndexer:
    """The part of `Indexer` that is the same for every engine that is a Python package."""

    package: Package
    licence_notice = ""

    def find(self, repo: Repo) -> list[str] | None:
        return self.package.find(repo.root)

    def install(self, report: Report) -> list[str]:
        return self.package.install(report)

    def objection(self, command: list[str]) -> str:
        return self.package.objection(command)

    def refusals(self, repo: Repo) -> list[Refusal]:
        return []  # its files name no program or endpoint that a refresh would use

    def embedding_download(self, repo: Repo, command: list[str]) -> str:
        return ""  # the kit builds none with these engines

    def warnings(self, command: list[str]) -> list[str]:
        return self.package.version_warnings(command)


def _python_version_of(command: list[str]) -> tuple[int, ...]:
    """Empty if it cannot be told. A virtual environment tells it without a process."""
    program = Path(executables.which(command[0]) or "")
    if program.name.startswith("python"):
        return _probe(str(program))
    if len(command) > 1 or not program.is_file():
        return ()
    script = program.resolve()
    environment = files.read(str(script.parent.parent / "pyvenv.cfg")).decode(errors="replace")
    if stated := re.search(r"(?m)^version(?:_info)? *= *(.+)", environment):
        return _numbers(stated[1])
    with open(script, "rb") as file:
        shebang = re.match(rb"#!\s*(?:\S*/env\s+)?(\S*python[\d.]*)\s", file.readline(1024))
    # Without one, it is a shim or a launcher of Windows, and the Python beside it is its own.
    candidates = [os.fsdecode(shebang[1])] if shebang else []
    candidates += [str(script.parent / "python"), str(script.parent.parent / "python")]
    python = next(filter(None, map(executables.which, candidates)), None)
    return _probe(python) if python else ()


def _probe(python: str) -> tuple[int, ...]:
    probe = subprocess.run([python, "-Ic", _VERSION_PROBE], capture_output=True, text=True)
    return () if probe.returncode else _numbers(probe.stdout)


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))
