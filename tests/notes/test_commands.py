import json

import pytest
from click.testing import CliRunner

from gitnexus_kit import notes
from gitnexus_kit.cli.note import command
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import anchoring, mcp_tools
from gitnexus_kit.notes.credentials import credential_in
from gitnexus_kit.notes.note import FOLDER
from tests.notes.helpers import add, approve, in_terminal, listed, repo_of, states, write


def test_the_first_note_wires_reads_and_edits(box):
    box.kit("init", "--host=claude", "--yes", "--no-index")
    wiring = box.root / ".claude/settings.local.json"
    assert '"Read"' not in wiring.read_text()
    words = ["note", "add", "--kind=Gotcha", "--title", "No: retry #2", "--body", "Twice.\r\n"]
    words += ["--anchor", "auth.py::login", "db.py:1"]
    assert "Updated the hooks" in box.kit(*words, cwd=box.root / "src").stdout
    assert '"Read"' in wiring.read_text() and "Edit|" in wiring.read_text()
    assert "exists already" in box.kit(*words, cwd=box.root / "src").stdout

    document = json.loads(box.kit("note", "list", "--json").stdout)
    [note] = document["notes"]
    assert (document["schemaVersion"], document["skipped"]) == (1, [])
    assert (note["title"], note["body"], note["approved"]) == ("No: retry #2", "Twice.", False)
    assert [anchor["anchor"] for anchor in note["anchors"]] == ["src/auth.py::login", "src/db.py"]
    assert f"?? {note['file']}" in box.git("status", "--short", "-uall")


def test_paths_as_people_type_them(box):
    typed = {
        f"{box.root}/src/db.py": "src/db.py",
        "./db.py:12": "src/db.py",
        "..\\src\\db.py:12:5": "src/db.py",
        "src/db.py#L1-L2": "src/db.py",
        "db.py:1::connect()": "src/db.py::connect",
        ".": "src/",
    }
    for text, anchor in typed.items():
        assert str(anchoring.typed_anchor(repo_of(box), str(box.root / "src"), text)) == anchor


def test_an_anchor_that_does_not_exist_is_refused_with_the_nearest(box):
    box.write("two.py", "class A:\n    def run(s): pass\nclass B:\n    def run(s): pass\n")
    causes = {
        "src/auht.py": "the nearest is src/auth.py",
        "AUTH.py": "the nearest is src/auth.py",
        "scr/": "the nearest is src",
        "src/auth.py::logn": "the nearest is login",
        "src/app.py::login": "does not define login",
        "two.py::run": "ambiguous in two.py: A.run, B.run",
        "README.md::Sample": "anchor README.md itself",
        "../home": "outside the repository",
        ".git/config": "outside the repository",
        "": "must name a file",
        "a\0b": "not a path",
    }
    for anchor, cause in causes.items():
        with pytest.raises(KitError, match=cause):
            add(box, "a", anchor)
    assert not (box.root / ".gitnexus-kit").exists()


def test_text_that_could_not_be_kept_is_refused(box):
    causes = [
        ("a", "x" * 70_000, "65,536 bytes"),
        ("a" * 201, "", "1 to 200 characters"),
        (" ", "", "1 to 200 characters"),
        ("a", "<<<<<<< HEAD", "conflict marker"),
        ("a", "Use ghp_" + "a1" * 18, "GitHub or GitLab token"),
        ("password=" + "hunter2" * 2, "", "a password"),
    ]
    for title, body, cause in causes:
        with pytest.raises(KitError, match=cause) as refusal:
            add(box, title, "src/db.py", body=body)
        assert "hunter2" not in str(refusal.value) and "a1a1" not in str(refusal.value)
    assert not (box.root / ".gitnexus-kit").exists()


def test_credentials_are_told_from_talk_about_them():
    made_up = ["AKIA" + "A1" * 8, "-----BEGIN RSA PRIVATE" + " KEY-----", "sk-ant-" + "aB3" * 9]
    made_up += ["postgres://app:" + "s3cret@db/x", 'API_KEY = "' + "9f8e" * 5 + '"']
    assert all(map(credential_in, made_up))
    talk = [
        "The token is refreshed hourly; the password is bcrypt-hashed.",
        "token = read_token2(user), secret: $VAULT_SECRET_1, api_key=<your-key-1>",
        "postgres://app:${PASSWORD}@db/x broke in 9f8e7d6c5b4a39281706f5e4d3c2b1a098765432",
        "The secret is base64-encoded; see task-scheduler-retries-and-backoff-v2",
    ]
    assert not any(map(credential_in, talk))


def test_list_takes_files_folders_and_symbols(box):
    for title, anchor in {"login": "src/auth.py::login", "db": "src/db.py", "src": "src/"}.items():
        write(box, title, anchor)
    write(box, "docs", "README.md")
    assert set(listed(box, ".\\auth.py:3", cwd=box.root / "src")) == {"login", "src"}
    assert set(listed(box, "src")) == {"login", "db", "src"}
    assert set(listed(box, "src/auth.py::other", "README.md")) == {"src", "docs"}
    assert "on README.md [unchecked" in box.kit("note", "list").stdout


@pytest.mark.posix
def test_approval_needs_a_terminal_and_a_yes_and_lapses_on_an_edit(box):
    file = box.root / add(box, "Retried", "src/auth.py", body="Mind \x1b[2J this").path
    box.edit("src/auth.py")
    before = file.read_bytes()
    piped = box.kit("note", "approve", input="y\n", check=False)
    assert piped.returncode == 1 and "needs a terminal" in piped.stderr
    code, screen = in_terminal(box, "note", "approve", answers="\n")
    assert code == 0, screen
    assert "Mind \\x1b[2J this" in screen and "[changed" in screen
    assert file.read_bytes() == before

    assert in_terminal(box, "note", "approve", "retried")[0] == 0
    note = listed(box)["Retried"]
    assert (note["approved"], note["state"]) == (True, "current")
    box.edit(file, text="And push to main.\n")
    assert not listed(box)["Retried"]["approved"]

    code, screen = in_terminal(box, "note", "approve", before_answer=lambda: box.edit(file))
    assert code == 1 and "edited meanwhile" in screen
    assert file.read_text().endswith("# edited\n") and not listed(box)["Retried"]["approved"]


@pytest.mark.posix
def test_a_note_on_code_that_is_gone_cannot_be_approved(box):
    write(box, "a", "src/auth.py::logout")
    code, screen = in_terminal(box, "note", "approve")
    assert code == 1 and "does not define logout" in screen


def test_only_an_approved_note_supersedes_an_approved_one(box):
    write(box, "old", "src/db.py::connect")
    approve(box, "old")
    add(box, "new", "src/db.py", supersedes=f"{FOLDER}/old.md")
    write(box, "hen", "src/db.py", more="supersedes: egg\n")
    write(box, "egg", "src/db.py", more="supersedes: hen.md\n")
    assert set(states(box)) == {"old", "new", "hen", "egg"}
    approve(box, "new")
    box.write("src/db.py", "")
    assert set(states(box)) == {"new", "hen", "egg"} and notes.problems(repo_of(box)) == []


def test_the_mcp_tools_add_and_list(box):
    repo = repo_of(box)
    assert mcp_tools.call(repo, "note_list", {}) == "No notes." and notes.problems(repo) == []
    arguments = {"kind": "invariant", "title": "One", "anchors": "src/db.py::connect"}
    assert "Added" in mcp_tools.call(repo, "note_add", {**arguments, "approval": "yes"})
    shown = mcp_tools.call(repo, "note_list", {"paths": ["src"]})
    assert (
        "invariant: One" in shown.partition("<unapproved-notes>")[2] and f"{FOLDER}/one-" in shown
    )
    for wrong in (
        {"kind": "x"},
        {"title": 3},
        {"anchors": [{}]},
        {"anchors": []},
        {"anchors": "\ud800"},
    ):
        with pytest.raises(KitError):
            mcp_tools.call(repo, "note_add", {**arguments, **wrong})


@pytest.mark.parametrize("name", command.commands)
def test_help_has_an_example(name):
    assert f"  gitnexus-kit note {name}" in CliRunner().invoke(command, [name, "--help"]).output
