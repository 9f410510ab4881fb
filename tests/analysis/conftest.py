import pytest

from tests.analysis import harness


@pytest.fixture(scope="module")
def parser():
    with harness.outliner() as outliner:
        yield outliner
