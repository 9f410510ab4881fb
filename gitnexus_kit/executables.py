"""Finds programs on PATH, but none that checking out a branch could have put there."""

from __future__ import annotations

import itertools
import os
import sys

from gitnexus_kit import symlinks

_GIT_SECONDS = 30


def which(name: str, path: str | None = None, root: str | None = None) -> str | None:
    """The absolute path of a program. `root` is the checkout; by default, the current one.

    Unlike `shutil.which`, it never looks in the current folder. What the user installed in the
    checkout, as in `.venv/bin`, is found; what git tracks there is not.
    """
    root = root or _current_checkout()
    candidates = _candidates(name, folders(path))
    return next((file for file in candidates if not (root and is_committed(root, file))), None)


def git(root: str | None = None) -> str | None:
    """Git is never taken from the checkout, since only git could tell whether it is tracked."""
    root = root or _current_checkout()
    candidates = _candidates("git", [*folders(), *folders(os.defpath)])
    return next((file for file in candidates if not (root and _steps_inside(root, file))), None)


def folders(path: str | None = None) -> list[str]:
    """The entries of PATH that do not depend on the current folder."""
    entries = os.get_exec_path() if path is None else path.split(os.pathsep)
    return [entry for entry in entries if os.path.isabs(entry)]


def is_committed(root: str, path: str) -> bool:
    """Whether git tracks this file, a file in this folder, or a link that leads there."""
    return any(_is_tracked(root, step) for step in _steps_inside(root, path))


def _candidates(name: str, searched: list[str]) -> list[str]:
    names = [name]
    if sys.platform == "win32":
        endings = (os.environ.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
        if os.path.splitext(name)[1].lower() not in filter(None, endings):
            names = [name + ending for ending in endings if ending]
    if os.path.dirname(name):
        files = names if os.path.isabs(name) else []
    else:
        files = [os.path.join(*parts) for parts in itertools.product(searched, names)]
    return [file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)]


def _current_checkout() -> str | None:
    try:
        return symlinks.checkout_around(os.path.join(os.getcwd(), ".git"))
    except OSError:
        return None  # the folder has been removed


def _steps_inside(root: str, path: str) -> list[str]:
    if not os.path.isdir(root):
        return []
    steps = (*symlinks.on_the_way(path), os.path.realpath(path))
    # With a final separator, the root counts as lying in itself.
    return [step for step in steps if symlinks.is_inside(root, os.path.join(step, ""))]


def _is_tracked(root: str, path: str) -> bool:
    """True also when git cannot say, as in a checkout that it distrusts."""
    import subprocess  # a warm call starts no process

    program, checkout = git(root), symlinks.checkout_around(path)
    if not (program and checkout) or os.path.exists(os.path.join(path, ".git")):
        return True
    # A hook's variables would point git at another repository or index.
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    argv = [program, "ls-files", "--", f":(literal,icase){os.path.relpath(path, checkout)}"]
    try:
        done = subprocess.run(
            argv, cwd=checkout, env=env, input=b"", capture_output=True, timeout=_GIT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return True
    return bool(done.returncode or done.stdout)
