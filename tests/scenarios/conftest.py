"""The scenarios are black-box tests of the built wheel, in an environment of its own."""

import os

import pytest

from tests.support import sandbox, wheel


@pytest.fixture(scope="session")
def wheel_programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    return wheel.install_with_uv(wheel.build(folder), folder / "venv")


@pytest.fixture(autouse=True)
def on_the_wheel(clean_environment, wheel_programs, monkeypatch):
    monkeypatch.setattr(sandbox, "BIN", wheel_programs)
    monkeypatch.setenv("PATH", f"{wheel_programs}{os.pathsep}{os.environ['PATH']}")
