import os
import shutil
import sys

import pytest

from gitnexus_kit import executables
from gitnexus_kit.git import commands


def program(box, path):
    file = box.write(path, "#!/bin/sh\necho from the branch\n")
    file.chmod(0o755)
    return str(file)


@pytest.mark.parametrize("entry", ["", ".", "../repo", "{root}"])
def test_no_entry_of_path_leads_to_a_committed_program(box, monkeypatch, entry):
    program(box, "git")
    program(box, "gitnexus")
    box.commit()
    monkeypatch.chdir(box.root)
    monkeypatch.setenv("PATH", f"{entry.format(root=box.root)}{os.pathsep}{os.environ['PATH']}")
    assert shutil.which("gitnexus")
    assert executables.which("gitnexus") is None
    assert executables.which("./gitnexus") is None
    assert commands.run(str(box.root), "--version").startswith(b"git version")


def test_what_the_user_installed_in_the_checkout_is_found(box, tmp_path):
    root, installed = str(box.root), program(box, ".venv/bin/tool")
    assert executables.which("tool", f"{root}/.venv/bin", root) == installed
    (box.root / "bin").symlink_to(".venv/bin")
    box.git("add", "bin")
    assert executables.which("tool", f"{root}/bin", root) is None
    (tmp_path / "tool").symlink_to(installed)
    assert executables.which("tool", str(tmp_path), root) == str(tmp_path / "tool")
    box.git("add", "-f", installed)
    assert executables.which("tool", str(tmp_path), root) is None


def test_windows_endings_are_tried_but_not_the_current_folder(box, tmp_path, monkeypatch):
    program(box, "gitnexus.cmd")
    program(box, "git.exe")
    installed = program(box, "../tools/gitnexus.cmd")
    monkeypatch.chdir(box.root)
    monkeypatch.setenv("PATH", str(tmp_path / "tools"))
    monkeypatch.setattr(sys, "platform", "win32")
    assert os.path.samefile(executables.which("gitnexus"), installed)
    assert executables.git() is None
