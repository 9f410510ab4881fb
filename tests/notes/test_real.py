"""Notes with the real GitNexus, the real Claude Code and the real pre-commit."""

import os
from pathlib import Path

import pytest
import yaml

from tests.notes.helpers import add
from tests.support.clients import Edit, Read, Shell, run_client
from tests.support.sandbox import BIN

pytestmark = [pytest.mark.real, pytest.mark.slow]
BODY = "Clients retry it, so it must stay idempotent."


@pytest.mark.usefixtures("real_gitnexus")
def test_a_note_reaches_the_callers_editor_then_is_flagged_then_fails_the_check(box):
    box.configure(autoRefresh=False)
    box.kit("init", "--host", "claude", "--yes", "--no-embeddings")
    note = ("--kind", "gotcha", "--title", "Login is retried", "--body", BODY)
    box.kit("note", "add", *note, "--anchor", "src/auth.py::login")
    script = [
        Read("src/app.py"),
        Edit("src/app.py", "    return login('me')", "    return login('you')"),
        Read("src/auth.py"),
        Edit("src/auth.py", "    return user", "    return user.lower()"),
        Shell("cat src/auth.py"),
    ]
    run = run_client("claude", script, root=box.root, env=os.environ)
    read_caller, edit_caller, read_again, _, after_change = run.seen

    assert BODY in edit_caller and "main in src/app.py calls login in src/auth.py" in edit_caller
    assert "[changed" not in edit_caller and "login('you')" in (box.root / "src/app.py").read_text()
    assert BODY not in read_caller + read_again
    assert BODY in after_change and "src/auth.py::login [changed" in after_change
    box.kit("note", "check")

    box.write("src/auth.py", "def other():\n    pass\n")
    failed = box.kit("note", "check", check=False)
    assert failed.returncode == 1 and '"src/auth.py::login" is gone' in failed.stdout


def test_the_published_hook_stops_a_commit_that_removes_anchored_code(box):
    """The manifest's entry runs from the installed kit, so that nothing is downloaded."""
    manifest = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
    [hook] = [h for h in yaml.safe_load(manifest.read_text()) if h["id"] == "gitnexus-notes"]
    config = {"repos": [{"repo": "local", "hooks": [{**hook, "language": "system"}]}]}
    box.write(".pre-commit-config.yaml", yaml.safe_dump(config))
    box.run(BIN / "pre-commit", "install")
    add(box, "Login is retried", "src/auth.py::login")
    box.commit()
    box.git("rm", "src/auth.py")
    refused = box.run("git", "commit", "-m", "remove", check=False)
    assert refused.returncode == 1 and '"src/auth.py::login" is gone' in refused.stderr
