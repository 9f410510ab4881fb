"""The check behind `pytest --wheel`."""

import zipfile
from pathlib import Path

import pytest

import gitnexus_kit
from tests.support import wheel
from tests.support.sandbox import BIN


@pytest.mark.parametrize("change", [b"", b"# another build\n"])
def test_commands_that_run_other_files_than_the_wheels_are_named(tmp_path, change):
    file = tmp_path / "kit.whl"
    with zipfile.ZipFile(file, "w") as archive:
        content = Path(gitnexus_kit.__file__).read_bytes() + change
        archive.writestr("gitnexus_kit/__init__.py", content)
    problem = wheel.mismatch(file, BIN)
    assert problem.startswith("gitnexus-kit runs ") if change else problem is None
