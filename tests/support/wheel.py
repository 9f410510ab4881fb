"""Builds the kit and installs it as users do. This uses the package index, as it is set up."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.environment import OUTER_ENVIRONMENT

CHECKOUT = Path(__file__).parents[2]


def run(*argv, cwd=None, env=None):
    done = subprocess.run(
        [str(word) for word in argv],
        cwd=cwd,
        env={**OUTER_ENVIRONMENT, "PIP_DISABLE_PIP_VERSION_CHECK": "1", **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{argv}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def copy_checkout(target):
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    )
    for path in listed.split("\0"):
        if (CHECKOUT / path).is_file():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / path, target / path)
    return target


def build(folder):
    """A wheel, from a copy of the checkout that is gone afterwards."""
    source = copy_checkout(folder / "source")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, source)
    shutil.rmtree(source)
    return next(folder.glob("*.whl"))


def install_with_pip(package, venv, python=sys.executable):
    run(python, "-m", "venv", venv)
    run(venv / "bin/python", "-m", "pip", "install", "--quiet", package)
    return venv / "bin"


def install_with_uv(package, venv):
    run(sys.executable, "-m", "uv", "venv", "--python", sys.executable, venv)
    run(sys.executable, "-m", "uv", "pip", "install", "--python", venv, package)
    return venv / "bin"
