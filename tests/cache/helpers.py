import json
import shutil
from pathlib import Path

from tests.support.environment import clean_variables
from tests.support.sandbox import Sandbox


def entries(box):
    return json.loads(box.kit("cache", "list", "--json").stdout)["entries"]


def cache_folder(box):
    return Path(json.loads(box.kit("cache", "list", "--json").stdout)["folder"])


def project_beside(box, root, files):
    """Another repository of the same user, with the same engine."""
    other = Sandbox.create(root, files)
    other.configure()
    shutil.copy(box.state / "config.yaml", other.state)
    return other


def branch(box, name, files):
    box.git("checkout", "-qb", name)
    for path, content in files.items():
        box.write(path, content)
    box.commit()


def second_clone(box, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", clean_variables(tmp_path / "other-home")["HOME"])
    box.git("clone", "-q", box.root, tmp_path / "elsewhere/clone")
    clone = Sandbox(tmp_path / "elsewhere/clone")
    clone.configure()
    shutil.copy(box.state / "config.yaml", clone.state)
    return clone
