"""Installs the kit for good when it runs from a cache, as under uvx and `pipx run`."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

from ty import find_ty_bin

from gitnexus_kit import resources
from gitnexus_kit.install.record import digest
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, user

_CACHES = ("/uv/archive-v", "/uv/environments-v", "/uv/builds-v", "/.cache/pipx/", "/pipx/.cache/")


def is_throwaway(scripts: str) -> bool:
    """Whether a folder of scripts belongs to an environment in a package manager's cache."""
    environment = Path(scripts).resolve().parent
    if not (environment / "pyvenv.cfg").exists():
        return False
    if any(part in environment.as_posix() for part in _CACHES):
        return True
    # uv and pipx tag their caches, wherever those are. An environment's own tag says nothing.
    return any((folder / "CACHEDIR.TAG").exists() for folder in environment.parents[:3])


def running_folder() -> str:
    return os.path.dirname(resources.program())


def permanent_folder() -> str:
    """The folder of scripts to wire. If it is not the running one, `keep_copy` makes it."""
    if not is_throwaway(running_folder()):
        return running_folder()
    if os.name == "nt":
        raise KitError(
            "gitnexus-kit is running from a temporary environment, which hooks cannot rely on; "
            "run `uv tool install .` or `pipx install .` in the kit's folder, then run init again"
        )
    return user.data_path("environment", "bin")


def keep_copy() -> None:
    """Copies the running packages into the user's data folder. It downloads nothing."""
    home = Path(permanent_folder()).parent
    kit = metadata.distribution("gitnexus-kit")
    shipped = [line for line in (kit.read_text("RECORD") or "").splitlines() if ".." not in line]
    stamp = digest(repr((sys.version, sys.base_prefix, shipped)).encode()).encode()
    if files.read(str(home / "stamp")) == stamp and (home / "bin" / "python").exists():
        return
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        fresh = Path(scratch, "new")
        # Before 3.11, an environment made from inside another links to that one's Python.
        base = Path(sys.base_prefix, "bin", f"python{sysconfig.get_python_version()}")
        if subprocess.call([base, "-Im", "venv", "--without-pip", fresh]):
            raise KitError(f"{base} could not make an environment to keep the kit in")
        packages = sysconfig.get_path("purelib", "posix_prefix", {"base": str(fresh)})
        # Earlier entries of sys.path win, so they are copied last.
        for folder in map(Path, reversed(sys.path)):
            if folder.name == "site-packages" and folder.is_dir():
                shutil.copytree(folder, packages, dirs_exist_ok=True)
        for script in kit.entry_points.select(group="console_scripts"):
            launcher = fresh / "bin" / script.name
            launcher.write_bytes(os.fsencode(_launcher(str(home / "bin" / "python"), script)))
            launcher.chmod(0o755)
        shutil.copy(find_ty_bin(), fresh / "bin")
        (fresh / "stamp").write_bytes(stamp)
        if home.exists():
            home.rename(Path(scratch, "old"))
        fresh.rename(home)


def _launcher(python: str, script: metadata.EntryPoint) -> str:
    opening = f"#!{python}"
    if shlex.quote(python) != python or len(python) > 120:
        # A shebang line cannot hold such a path. To Python the two lines are only a string.
        opening = f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''"
    run = f"from {script.module} import {script.attr}\nsys.exit({script.attr}())"
    return f"{opening}\nimport sys\n{run}\n"
