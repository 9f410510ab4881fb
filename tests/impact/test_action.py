"""`gitnexus-kit ci`, against a stand-in for GitHub's comments on loopback."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from gitnexus_kit import engines
from gitnexus_kit.impact.markdown import MARK
from gitnexus_kit.index_cache import shelf
from tests.engines.rigs import GRAPHIFY
from tests.live.project import replace
from tests.support.loopback import LoopbackServer
from tests.support.sandbox import Sandbox
from tests.support.tools import tool

ROOT = Path(__file__).parents[2]
PULL_REQUEST = {"pull_request": {"number": 7, "base": {"ref": "main"}}}


class GitHub(LoopbackServer):
    def __init__(self, may_write=True, owner=None):
        """`owner` is that of a personal token."""
        self.may_write, self.owner = may_write, owner
        stranger = {"type": "User", "login": "stranger"}
        self.comments = [{"id": 1, "body": f"{MARK} mine", "user": stranger}]

    def get(self, path):
        if path == "/user":
            return 200 if self.owner else 403, "application/json", json.dumps(self.author)
        return 200, "application/json", json.dumps(self.comments)

    @property
    def author(self):
        if self.owner:
            return {"type": "User", "login": self.owner}
        return {"type": "Bot", "login": "github-actions[bot]"}

    def answer(self, path, body):
        if not self.may_write:
            return 403, "application/json", "{}"
        if path == "/repos/acme/shop/issues/7/comments":
            self.comments.append({"id": len(self.comments) + 1, "user": self.author, **body})
        else:
            self.comments[int(path.rpartition("/comments/")[2]) - 1].update(body)
        return 200, "application/json", "{}"


def variables_for(github, event):
    home = Path.home()
    (home / "event").write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
    return {
        "GITHUB_EVENT_PATH": str(home / "event"),
        "GITHUB_STEP_SUMMARY": str(home / "summary"),
        "GITHUB_OUTPUT": str(home / "output"),
        "GITHUB_API_URL": github.origin,
        "GITHUB_REPOSITORY": "acme/shop",
        "GITHUB_TOKEN": "dummy",
    }


def ci(box, github, event, *options, **variables):
    return box.kit("ci", *options, env=variables_for(github, event) | variables, check=False)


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
    assert "1 direct caller: `encode` (`lib/content.py`:6)" in ours
    assert "Left out" not in ours  # as it would be without the index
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
    assert "- `cli.py`:5: " in (Path.home() / "summary").read_text()
    assert not (fork.root / "ran").exists()


@pytest.mark.posix
def test_each_broken_use_is_an_annotation_whose_path_stays_data(box, tmp_path):
    box.write("a,b: 5%\n::error::x.py", "from api import upload\n")
    box.commit()
    branch = checkout(box, tmp_path / "pull")
    branch.write("api.py", "")
    branch.commit()
    with GitHub() as github:
        *commands, last = ci(branch, github, PULL_REQUEST).stdout.splitlines()
    reason = "title=Broken use::api.py no longer has `upload`"
    assert commands == [
        f"::error file=a%2Cb%3A 5%25%0A%3A%3Aerror%3A%3Ax.py,line=1,{reason}",
        f"::error file=cli.py,line=1,{reason}",
        f"::error file=cli.py,line=5,{reason}",
    ]
    assert last.endswith("3 broken uses.")


def test_a_personal_token_keeps_one_comment(box, tmp_path):
    branch = checkout(box, tmp_path / "pull")
    with GitHub(owner="maintainer") as github:
        for path in ("lib/content.py", "alone.py"):
            replace(branch, path, "return ", "return 1 + ")
            branch.commit()
            assert not ci(branch, github, PULL_REQUEST).returncode
    assert [comment["user"]["login"] for comment in github.comments] == ["stranger", "maintainer"]
    assert "`alone`" in github.comments[1]["body"]


def test_pull_request_target_is_refused(box):
    box.git("update-ref", "refs/remotes/origin/main", "HEAD")
    with GitHub() as github:
        done = ci(box, github, PULL_REQUEST, GITHUB_EVENT_NAME="pull_request_target")
    assert (done.returncode, len(github.comments)) == (1, 1)
    assert "on pull_request" in done.stderr


def test_a_checkout_without_the_pull_requests_commits_is_refused(box, tmp_path):
    branch = checkout(box, tmp_path / "pull")
    branch.commit()
    head = {"sha": branch.git("rev-parse", "HEAD")}
    event = {"pull_request": {**PULL_REQUEST["pull_request"], "head": head}}
    with GitHub() as github:
        assert ci(branch, github, event).returncode == 0
        branch.git("checkout", "-q", "origin/main")
        assert "does not hold this pull request" in ci(branch, github, event).stderr


def test_a_merge_queue_is_checked_too(box, tmp_path):
    queue = checkout(box, tmp_path / "queue")
    replace(queue, "api.py", "def upload", "def send")
    queue.commit()
    with GitHub() as github:
        done = ci(queue, github, {}, "--fail-on", "broken", GITHUB_REF="refs/heads/queue/pr-7")
    assert done.returncode == 1
    assert "2 broken uses" in done.stdout


def step_of_action(step_id):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    return next(step for step in steps if step.get("id") == step_id)


@pytest.mark.posix
def test_the_actions_script_fails_for_an_unchecked_file_until_it_is_skipped(box, tmp_path):
    branch = checkout(box, tmp_path / "pull")
    branch.write("api.py", "def upload(:\n")
    branch.commit()

    def run(skip):
        env = {**variables_for(github, PULL_REQUEST), "FAIL_ON": "broken", "SKIP_FILES": skip}
        return branch.run("bash", "-ec", step_of_action("kit")["run"], env=env, check=False)

    with GitHub() as github:
        assert "`skip` input" in run("").stderr
        assert "api.py" in (Path.home() / "summary").read_text()
        assert run("docs/my notes/*\n*.py\n").returncode == 0


@pytest.mark.posix
def test_the_action_caches_the_folders_that_the_kit_uses_and_the_engine_once(box, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.home() / "elsewhere"))
    with GitHub() as github:
        box.run("bash", "-ec", step_of_action("places")["run"], env=variables_for(github, {}))
    outputs = dict(line.split("=", 1) for line in (Path.home() / "output").read_text().splitlines())
    assert outputs["indexes"] == shelf.folder()
    assert Path(outputs["engines"]) == Path.home() / "elsewhere/gitnexus-kit/engines"
    assert outputs["engine-key"].startswith(f"gitnexus-{engines.indexer_of('gitnexus').version}-")
    key = step_of_action("engine")["with"]["key"]
    assert "runner.arch" in key
    assert "sha" not in key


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
