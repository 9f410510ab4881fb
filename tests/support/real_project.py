"""itsdangerous as a real project for the real GitNexus, indexed once for many tests."""

import os
from contextlib import contextmanager
from pathlib import Path

import itsdangerous
import pytest

from tests.support.environment import clean_variables, end_workers
from tests.support.sandbox import Sandbox
from tests.support.tools import tool

PACKAGE = Path(itsdangerous.__file__).parent


@contextmanager
def prepared(base, more_files, prepare):
    """The checkout and its variables. `prepare` gets the checkout, and runs with those."""
    variables = clean_variables(base / "home")
    variables["PATH"] = f"{tool('gitnexus').parent}{os.pathsep}{variables['PATH']}"
    sources = {f"src/itsdangerous/{file.name}": file.read_bytes() for file in PACKAGE.glob("*.py")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", variables)
        box = Sandbox.create(base / "repo", {**sources, **more_files})
        prepare(box)
    yield box, variables
    end_workers(base)


def entered(built, monkeypatch):
    """The checkout, with its variables set for this test."""
    box, variables = built
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return box
