"""`gitnexus-kit ci`, against a stand-in for GitHub's comments on loopback."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from gitnexus_kit.impact.markdown import MARK
from tests.engines.rigs import GRAPHIFY
from tests.live.project import replace
from tests.support.loopback import LoopbackServer
from tests.support.sandbox import Sandbox
from tests.support.tools import tool

ROOT = Path(__file__).parents[2]
PULL_REQUEST = {"pull_request": {"number": 7, "base": {"ref": "main"}}}


class GitHub(LoopbackServer):
    def __init__(self, may_write=True):
        self.may_write = may_write
        self.comments = [{"id": 1, "body": f"{MARK} mine", "user": {"type": "User"}}]

    def get(self, path):
        return 200, "application/json", json.dumps(self.comments)

    def answer(self, path, body):
        if not self.may_write:
            return 403, "application/json", "{}"
        if path == "/repos/acme/shop/issues/7/comments":
            self.comments.append({"id": len(self.comments) + 1, "user": {"type": "Bot"}, **body})
        else:
            self.comments[int(path.rpartition("/comments/")[2]) - 1].update(body)
        return 200, "application/json", "{}"


def ci(box, github, event, *options, **variables):
    home = Path.home()
    (home / "event").write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
    env = {
        "GITHUB_EVENT_PATH": str(home / "event"),
        "GITHUB_STEP_SUMMARY": str(home / "summary"),
        "GITHUB_OUTPUT": str(home / "output"),
        "GITHUB_API_URL": github.origin,
        "GITHUB_REPOSITORY": "acme/shop",
        "GITHUB_TOKEN": "dummy",
    }
    return box.kit("ci", *options, env=env | variables, check=False)


def checkout(box, folder):
    box.git("clone", "-q", box.root, folder)
    return Sandbox(folder)


@pytest.mark.real
def test_main_is_indexed_and_a_pull_request_only_restores(box, tmp_path, monkeypatch):
    GRAPHIFY.put_on_path(monkeypatch)
    monkeypatch.setenv("GITNEXUS_KIT_ENGINES", "graphify")
    with GitHub() as github:
        assert not ci(box, github, {}, GITHUB_REF="refs/heads/main").returncode
        assert (Path.home() / "output").read_text() == "stored=true\n"
        branch = checkout(box, tmp_path / "pull")
        for path in ("lib/content.py", "alone.py"):
            replace(branch, path, "return ", "return 1 + ")
            branch.commit()
            assert not ci(branch, github, PULL_REQUEST).returncode
    theirs, ours = (comment["body"] for comment in github.comments)
    assert theirs.endswith("mine")
    assert "`encode` (`lib/content.py`), in the graph" in ours
    assert "`alone`" in ours
    assert GRAPHIFY.runs(branch) == []


def test_a_forks_report_is_in_the_summary_and_none_of_its_code_runs(box, tmp_path):
    fork = checkout(box, tmp_path / "fork")
    for name in ("git.py", "click.py", "sitecustomize.py", "gitnexus_kit/__init__.py"):
        fork.write(name, "open('ran', 'w')\n")
    fork.write(".gitnexus/hooks.yaml", "engineCommand: touch ran\n")
    replace(fork, "api.py", "def upload", "def send")
    fork.commit()
    with GitHub(may_write=False) as github:
        done = ci(fork, github, PULL_REQUEST, "--fail-on", "broken")
    assert done.returncode == 1
    assert "only in the job summary" in done.stdout
    assert "`cli.py`:5 names `upload`" in (Path.home() / "summary").read_text()
    assert not (fork.root / "ran").exists()


@pytest.mark.real
@pytest.mark.optin
def test_actionlint_passes_the_workflows_the_manuals_example_and_the_actions_steps(box):
    shutil.copytree(ROOT / ".github", box.root / ".github")
    action = yaml.safe_load(box.write("action.yml", (ROOT / "action.yml").read_text()).read_text())
    example = (ROOT / "docs/impact.md").read_text().split("```yaml\n")[-1].partition("```")[0]
    box.write(".github/workflows/example.yml", example.replace("OWNER/gitnexus-kit@REV", "./"))
    # It reads an action's steps only where they stand in a workflow.
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    box.write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    assert box.run(tool("actionlint")).stdout == ""
