"""Installs the second checker and the project's test dependencies, and works out the truth."""

import shlex
import shutil
import subprocess
import sys

from benchmarks.callers import python_truth, typescript_truth
from tests.support.environment import OUTER_ENVIRONMENT
from tests.support.wheel import MAKE_VENV


def truth_about(copy, folder, test_needs):
    """The functions of a scratch copy, and a line on who judged. Programs go into `folder`."""
    paths = [
        path for path in copy.git("ls-files", "-z").split("\0") if (copy.root / path).is_file()
    ]
    python = [path for path in paths if path.endswith(".py")]
    typescript = [path for path in paths if path.endswith(typescript_truth.SUFFIXES)]
    if not python and not typescript:
        raise SystemExit("The project has neither Python nor TypeScript.")
    if len(typescript) > len(python):
        package = install_typescript(folder)
        return typescript_truth.functions(package, copy.root, typescript), typescript_truth.CHECKER
    programs = install_with_pip(folder, copy.root, python_truth.CHECKER, *test_needs)
    calls, outcome = python_truth.run_tests(programs / "python", copy.root)
    functions = python_truth.functions(programs / "pyrefly", copy.root, python, calls)
    return functions, f"{python_truth.CHECKER} and the tests ({outcome})"


def install_typescript(folder):
    quiet = ("--ignore-scripts", "--no-audit", "--no-fund", "--silent")
    _install(shutil.which("npm"), "install", *quiet, "--prefix", folder, typescript_truth.CHECKER)
    return folder / "node_modules/typescript"


def install_with_pip(folder, project, *arguments):
    _install(sys.executable, MAKE_VENV, folder)
    _install(folder / "bin/python", "-m", "pip", "install", "-q", *arguments, cwd=project)
    return folder / "bin"


def _install(*command, cwd=None):
    if subprocess.run(command, cwd=cwd, env=OUTER_ENVIRONMENT).returncode:
        raise SystemExit(f"This failed: {shlex.join(map(str, command))}")
