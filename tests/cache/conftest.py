import pytest

from tests.cache.helpers import second_clone


@pytest.fixture
def cached(box):
    """A stand-in index that the kit has refreshed, and so has cached."""
    box.use_standin()
    box.configure(embeddings=False, autoRefresh=False)
    box.kit("refresh", "--full")
    return box


@pytest.fixture
def pushed(cached, tmp_path, monkeypatch):
    """The file in a store, and a clone without an index under another HOME."""
    monkeypatch.setenv("GITNEXUS_KIT_CACHE_REMOTE", str(tmp_path / "store"))
    (tmp_path / "store").mkdir()
    cached.kit("cache", "push")
    (file,) = (tmp_path / "store").glob("*/*")
    return file, second_clone(cached, tmp_path, monkeypatch)
