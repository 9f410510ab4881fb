import pytest


@pytest.fixture
def auto(box):
    """A fresh stand-in index that hooks may refresh."""
    box.use_standin()
    return box


@pytest.fixture
def hooked(auto):
    """The same, with the git hooks that `init` writes."""
    auto.kit("init", "--host", "claude", "--no-index", "--yes")
    return auto


@pytest.fixture
def gate(tmp_path):
    """A file that holds the stand-in for as long as it exists."""
    file = tmp_path / "gate"
    file.touch()
    yield file
    file.unlink(missing_ok=True)
