import pytest

from tests.released import kept, project


@pytest.fixture
def released(tmp_path):
    """The repository of the recording, with a fresh index and no sample in place yet."""
    box = project.create(tmp_path / "repo")
    box.use_standin()
    box.configure(autoRefresh=False)
    return box


@pytest.fixture(params=kept.RELEASES)
def release(request):
    return request.param
