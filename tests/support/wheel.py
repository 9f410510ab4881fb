"""Builds the kit and installs it as users do. This uses the package index, as it is set up."""

import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import gitnexus_kit
from tests.support.environment import OUTER_ENVIRONMENT, clean_variables

CHECKOUT = Path(__file__).parents[2]
MAKE_VENV = CHECKOUT / "scripts/make_venv.py"
COMMANDS = ("gitnexus-kit", "gitnexus-kit-guard", "gitnexus-kit-githook")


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
    run(python, MAKE_VENV, venv)
    run(venv / "bin/python", "-m", "pip", "install", "--quiet", package)
    return venv / "bin"


def install_with_uv(package, venv):
    run(sys.executable, "-m", "uv", "venv", "--python", sys.executable, venv)
    run(sys.executable, "-m", "uv", "pip", "install", "--python", venv, package)
    return venv / "bin"


def package_of(command):
    """The folder from which a command really loads the kit, by Python's own account."""
    with tempfile.TemporaryDirectory() as home:
        env = {**clean_variables(Path(home)), "PYTHONVERBOSE": "1"}
        done = subprocess.run(
            [command, "--version"], cwd=home, env=env, input="", capture_output=True, text=True
        )
    found = re.search(r"(?:matches|from) (/.*/gitnexus_kit)/__init__\.py$", done.stderr, re.M)
    assert found, f"{command} did not load the kit\n{done.stderr[-2000:]}"
    return Path(found[1])


def mismatch(file, programs):
    """Why the commands in a folder, or this process, do not run this wheel's files; or None."""
    packages = {name: package_of(programs / name) for name in COMMANDS}
    packages["pytest"] = Path(gitnexus_kit.__file__).parent
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name.startswith("gitnexus_kit/")]
        for user, package in packages.items():
            for name in names:
                installed = package.parent / name
                if not installed.is_file() or installed.read_bytes() != archive.read(name):
                    return f"{user} runs {package}, which does not have the wheel's {name}"
    return None if names else f"{file} does not hold the kit"
