"""Make a virtual environment that has pip, also where Python came without it, as on Debian.

python3 scripts/make_venv.py FOLDER [options for `python3 -m venv`]
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HAS_ENSUREPIP = importlib.util.find_spec("ensurepip") is not None


def make_venv(folder: Path, *options: str) -> Path:
    """Gives the environment's Python."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    create = [sys.executable, "-m", "venv", folder, *options]
    if HAS_ENSUREPIP:
        subprocess.run(create, check=True)
        return python
    if not shutil.which("apt-get"):
        sys.exit(f"{sys.executable} has no ensurepip. Install your system's package for `venv`.")
    subprocess.run([*create, "--without-pip"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = download_debians_pip(Path(scratch))
        install = ["install", "--quiet", "--no-index", wheel]
        subprocess.run([python, wheel / "pip", *install], check=True)
    return python


def download_debians_pip(scratch: Path) -> Path:
    """The wheel that python3-venv would bring. This needs no root, and writes only to `scratch`."""
    print("This Python has no pip, so apt-get downloads Debian's for the environment.", flush=True)
    # The system's package lists may be old or deleted, and only root can renew them.
    (scratch / "lists/partial").mkdir(parents=True)
    apt = ["apt-get", "-qq", f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "download", "python3-pip-whl"], cwd=scratch, check=True)
    subprocess.run(["dpkg-deb", "--extract", *scratch.glob("*.deb"), scratch / "pip"], check=True)
    return next(scratch.glob("pip/**/pip-*.whl"))


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        make_venv(Path(sys.argv[1]), *sys.argv[2:])
    except subprocess.CalledProcessError:
        sys.exit("The environment could not be made; the reason is above.")
