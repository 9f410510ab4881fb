import pytest

from gitnexus_kit.git import tracked_links
from tests.support.sandbox import Sandbox


def link(box, name, target):
    (box.root / name).parent.mkdir(parents=True, exist_ok=True)
    (box.root / name).symlink_to(target)


@pytest.mark.parametrize(
    ("name", "target"),
    [("out", "../away"), ("out", "out"), ("out/deep/file", "../../../away"), ("out/x", "/")],
)
def test_a_link_is_refused_by_name_once_git_tracks_it(box, name, target):
    link(box, name, target)
    tracked_links.refuse(str(box.root), "out")
    box.commit()
    with pytest.raises(tracked_links.TrackedLink, match=f"^{name} is a link that git tracks"):
        tracked_links.refuse(str(box.root), "out")
    assert tracked_links.find(str(box.root), f"{name}/not/yet") == name
    assert tracked_links.find(str(box.root), "src", "output") is None


def test_the_users_link_to_a_tracked_one(box, tmp_path):
    link(box, "data/hop", "../../away")
    box.commit()
    link(box, "out", "src/../data/hop")
    link(box, "other/folder", "../data")
    (tmp_path / "outside").symlink_to(box.root / "out")
    for path in ("out/file", "other", str(tmp_path / "outside")):
        assert tracked_links.find(str(box.root), path) == "data/hop"


def test_a_link_in_a_submodule(box, tmp_path):
    inner = Sandbox.create(tmp_path / "inner")
    link(inner, "file", "../../away")
    inner.commit()
    box.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "out")
    assert tracked_links.find(str(box.root), "out") == "out/file"
