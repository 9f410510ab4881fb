import sys
from pathlib import Path

import pytest

from tests.proxy.wire import Wire


@pytest.fixture
def start(indexed):
    """Starts a proxy in front of the stand-in server, on a fresh index."""
    server = Path(__file__).with_name("standin_server.py")
    indexed.configure(engineCommand=[sys.executable, "-IS", str(server)])
    started = []

    def start_one(*arguments, cwd=indexed.root, **options):
        started.append(Wire(cwd, *arguments, **options))
        return started[-1]

    yield start_one
    for wire in started:
        wire.kill()


@pytest.fixture
def proxy(start):
    return start()
