import os
import sys

import pytest
from hypothesis import settings

from gitnexus_kit.checkers import go_checker
from tests.support import wheel
from tests.support.environment import clean_variables, end_workers
from tests.support.sandbox import BIN, Sandbox
from tests.support.tools import tool

# For `benchmarks`. It comes last, so that an installed kit is found before the checkout's.
sys.path.append(str(wheel.CHECKOUT))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--wheel", help="refuse to run unless the kit under test is this wheel's")


def pytest_runtest_setup(item):
    if os.name == "nt" and item.get_closest_marker("posix"):
        pytest.skip("needs a POSIX system")


def pytest_sessionstart(session):
    file = session.config.getoption("wheel")
    if file and (problem := wheel.mismatch(file, BIN)):
        raise pytest.UsageError(problem)


@pytest.fixture(autouse=True)
def clean_environment(tmp_path, monkeypatch):
    """No test sees the real HOME, the caller's variables or this checkout."""
    variables = clean_variables(tmp_path / "home")
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    # A busy machine outlasts the default, which benchmarks keep.
    monkeypatch.setenv("GITNEXUS_KIT_TYPE_CHECK_SECONDS", "20")
    # It also makes any indexer a slow one, which `live` would put off.
    monkeypatch.setenv("GITNEXUS_KIT_REFRESH_PAUSE_MINUTES", "0")
    monkeypatch.chdir(tmp_path)
    yield
    end_workers(tmp_path)


@pytest.fixture
def box(tmp_path):
    """A committed repository without an index."""
    return Sandbox.create(tmp_path / "repo")


@pytest.fixture
def indexed(box):
    """A repository with a fresh stand-in index, in which nothing refreshes by itself."""
    box.use_standin()
    box.configure(autoRefresh=False)
    return box


@pytest.fixture
def real_gitnexus(monkeypatch):
    """Puts the real GitNexus on PATH."""
    monkeypatch.setenv("PATH", f"{tool('gitnexus').parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def real_go(monkeypatch):
    """Puts the real Go on PATH."""
    monkeypatch.setenv("PATH", f"{tool('go').parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def built_go_checker(real_go):
    said = []
    go_checker.provide(said.append)
    assert go_checker.find(), said
