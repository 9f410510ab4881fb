"""What cc0a1cf left when it was killed. It names this machine's paths and inodes, so no sample."""

import marshal
import os

import pytest

from gitnexus_kit.api import check_freshness
from gitnexus_kit.state import files


@pytest.mark.posix
def test_a_cut_off_install_is_undone(released):
    edited = released.write("edited.json", b"\xff new")
    edited.chmod(0o600)
    link = released.root / "link"
    link.symlink_to("edited.json")
    steps = [(str(edited), (b"\xfe old", 0o640), (b"\xff new", 0o600))]
    steps += [(str(link), None, "edited.json")]
    journal = ((1, str(released.root / ".git")), ".abc.tmp", [], steps)
    (released.state / "install.journal").write_bytes(files.pack(journal))
    released.kit("uninstall", "--yes")
    assert (edited.read_bytes(), edited.stat().st_mode & 0o777) == (b"\xfe old", 0o640)
    assert not link.is_symlink()


def test_a_file_that_moved_during_a_killed_refresh_is_not_fresh(released):
    released.index()
    paths = released.git("ls-files", "*.py", "*.ts").split()
    signatures = {path: files.stat_data(os.stat(released.root / path)) for path in paths}
    signatures["src/auth.py"] = (1, 2, 3, 4)
    record = {"version": 2, "suspects": {}, "declined": {}, "stamp_before_run": "earlier"}
    record["signatures_before_run"] = marshal.dumps(signatures)
    released.write(released.state / "gitnexus/run-record", files.pack(record))
    assert check_freshness(released.root).drifting == ("src/auth.py",)
