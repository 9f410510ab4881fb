"""The kit's own TypeScript. It is a native program, which needs npm only to be installed."""

from __future__ import annotations

import os
from collections.abc import Callable

from gitnexus_kit import executables
from gitnexus_kit.git import commands
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

VERSION = "7.0.2"
# Names a folder in which `npm install typescript@VERSION` was run, in place of the kit's.
FOLDER_VARIABLE = "GITNEXUS_TYPESCRIPT"
_FINISHED = ".installed"
_MOST_INSTALL_SECONDS = 120


def find() -> str | None:
    chosen = os.environ.get(FOLDER_VARIABLE, "")
    if os.path.isabs(chosen):
        executable = _executable_in(chosen)
        return executable and executables.which(executable)
    is_finished = os.path.exists(os.path.join(_own_folder(), _FINISHED))
    return _executable_in(_own_folder()) if is_finished else None


def provide(report: Callable[[str], None]) -> None:
    """Installs it. The kit works without it, so a failure is only reported."""
    try:
        _install(report)
    except (KitError, OSError) as error:
        report(
            f"TypeScript {VERSION} was not installed: {error}. Uses in TypeScript and JavaScript "
            "that need a type checker stay possible until `gitnexus-kit init` has installed it."
        )


def _install(report: Callable[[str], None]) -> None:
    # A hook only looks for the program.
    import shutil
    import subprocess

    from filelock import FileLock

    if os.environ.get(FOLDER_VARIABLE):
        raise KitError(f"{FOLDER_VARIABLE} is set, and names no folder that holds it")
    npm = executables.which("npm")
    if npm is None:
        raise KitError("npm was not found")
    folder = _own_folder()
    os.makedirs(folder, exist_ok=True)
    with FileLock(os.path.join(folder, "install.lock")):
        if find():
            return
        report(f"Installing TypeScript {VERSION} with npm into {folder} (about 30 MB).")
        # npm would trust half an install.
        shutil.rmtree(os.path.join(folder, "node_modules"), ignore_errors=True)
        files.write_json(os.path.join(folder, "package.json"), {"private": True})
        options = ("--no-audit", "--no-fund", "--ignore-scripts", "--include=optional")
        try:
            done = subprocess.run(
                [npm, "install", *options, "--fetch-retries=0", f"typescript@{VERSION}"],
                cwd=folder,
                env=commands.clean_environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_MOST_INSTALL_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise KitError(f"npm took more than {_MOST_INSTALL_SECONDS} seconds") from None
        if done.returncode:
            raise KitError(f"npm said: {' '.join(done.stderr.splitlines()[:2])}".rstrip("."))
        if _executable_in(folder) is None:
            raise KitError("it has no build for this system")
        files.write(os.path.join(folder, _FINISHED), b"")


def _own_folder() -> str:
    from gitnexus_kit.state import user  # platformdirs is slow to import, and only this needs it

    return user.cache_path("engines", f"typescript-{VERSION}")


def _executable_in(folder: str) -> str | None:
    """npm installs only the package for this system, such as `typescript-linux-x64`."""
    scope = os.path.join(folder, "node_modules", "@typescript")
    for package in files.names_in(scope):
        executable = os.path.join(scope, package, "lib", "tsc.exe" if os.name == "nt" else "tsc")
        if package.startswith("typescript-") and os.path.isfile(executable):
            return executable
    return None
