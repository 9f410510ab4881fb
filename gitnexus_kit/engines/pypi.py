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

_FINISHED = "installed"
_NEWEST_PYTHON_SOUGHT = 16
_VERSION_PROBE = "import sys; print(*sys.version_info[:3])"


@dataclass(frozen=True)
class Package:
    title: str
    program: str
    requirement: str  # the name, with extras
    version: str
    megabytes: int
    oldest_python: tuple[int, ...] = (3, 10)
    python_below: tuple[int, ...] = (4,)

    def find(self, root: str | None = None) -> list[str] | None:
        """One on PATH, else the kit's own."""
        if on_path := executables.which(self.program, root=root):
            return [on_path]
        return [self._script(self.program)] if self._is_installed() else None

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
        names = (folder.stem.lower().partition("-") for folder in folders)
        return {name: version for name, _, version in names}

    def version_of(self, command: list[str]) -> str:
        """Empty where the command is from no virtual environment."""
        name = self.requirement.partition("[")[0].replace("-", "_")
        return (self.packages_beside(command) or {}).get(name, "")

    def version_warnings(self, command: list[str]) -> list[str]:
        found = self.version_of(command)
        if not found or _numbers(found) >= _numbers(self.version):
            return []
        return [
            f"This is {self.title} {found}, and the kit is tested with {self.version}. "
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
            said = subprocess.run([python, "-Ic", _VERSION_PROBE], capture_output=True, text=True)
            if not said.returncode and self._runs_on(_numbers(said.stdout)):
                return python
        oldest, below = (".".join(map(str, v)) for v in (self.oldest_python, self.python_below))
        raise KitError(
            f"{self.title} needs Python {oldest} or later, below {below}, and none is on PATH. "
            f"Install one, or install the engine yourself: uv tool install '{self.requirement}'"
        )

    def _runs_on(self, version: tuple[int, ...]) -> bool:
        return self.oldest_python <= version < self.python_below

    def _is_installed(self) -> bool:
        """An environment also dies with the interpreter that it was made from."""
        parts = (os.path.join(self._folder(), _FINISHED), self._script("python"))
        return all(map(os.path.exists, (*parts, self._script(self.program))))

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

    def warnings(self, command: list[str]) -> list[str]:
        return self.package.version_warnings(command)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))
