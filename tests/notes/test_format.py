"""A note's file: as people save it, as the kit edits it, and when it is broken."""

import contextlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit import notes
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import rewrite
from gitnexus_kit.notes.document import Document
from gitnexus_kit.notes.note import FOLDER, Anchor
from gitnexus_kit.notes.parse import parse, read
from gitnexus_kit.text import encoded_like
from tests.notes.helpers import SAMPLES, approve, listed, repo_of, states, told, write

PLAIN = "---\nversion: 1\nkind: gotcha\ntitle: Größe\nanchors:\n  - src/auth.py::login\n---\nA\nB\n"
SAVED = {
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": PLAIN.encode("utf-16-be"),
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "cr": PLAIN.replace("\n", "\r").encode(),
    "letter case": PLAIN.replace("kind: gotcha", "Kind: GOTCHA").replace("title", "TITLE").encode(),
    "quoted number": PLAIN.replace("1", '"1"').encode(),
    "no version": PLAIN.replace("version: 1\n", "").encode(),
    "one anchor": PLAIN.replace("anchors:\n  -", "anchor:").encode(),
    "brackets": PLAIN.replace("\n  - src/auth.py::login", " [src/auth.py::login]").encode(),
    "typed path": PLAIN.replace("src/auth.py::login", r".\src\auth.py::login()").encode(),
    "loose space": ("\n" + PLAIN.replace("---\n", "--- \n\n") + "\n\n").encode(),
    "empty fields": PLAIN.replace("kind", "approval:\ndigests:\nsupersedes:\nkind").encode(),
    "own fields": PLAIN.replace("kind", "tags: [a, b]  # 😀\nkind").encode(),
}
STAMP = (Anchor(path="src/auth.py", symbol="login", digest="0123"),)


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_note_reads_the_same_however_it_was_saved(content):
    note = parse("a.md", content)
    assert (note.kind, note.title, note.body) == ("gotcha", "Größe", "A\nB")
    assert note.anchors == (Anchor(path="src/auth.py", symbol="login"),)

    approved = rewrite.approved(Document.decoded("a.md", content), STAMP)
    saved = encoded_like(content, approved.source)
    assert parse("a.md", saved).approved and parse("a.md", saved).anchors == STAMP
    assert (saved[:8], saved[-8:]) == (content[:8], content[-8:])
    assert rewrite.approved(approved, STAMP).source == approved.source


def test_format_1_opens_and_is_still_approved_and_current(box):
    box.write(f"{FOLDER}/login.md", (SAMPLES / "format-1.md").read_bytes())
    assert listed(box)["Login is retried"] == {
        "id": "login",
        "file": f"{FOLDER}/login.md",
        "kind": "gotcha",
        "title": "Login is retried",
        "body": "Clients retry on a timeout, so it must stay idempotent.",
        "state": "current",
        "anchors": [
            {"anchor": "src/auth.py::login", "state": "current", "digest": "8a360d5165bc7a32"},
            {"anchor": "src/db.py", "state": "current", "digest": "de92a43916b6257f"},
            {"anchor": "src/", "state": "current", "digest": "4d09b66c31901d2d"},
        ],
        "origin": "cli",
        "approved": True,
        "supersedes": "login-once",
        "superseded": False,
    }


def test_an_anchor_added_by_hand_borrows_no_digest():
    header = "kind: gotcha\ntitle: a\nanchors: [a.py::A.f, a.py::f]\ndigests:\n  a.py::A.f: 01\n"
    note = parse("a.md", f"---\n{header}---\n".encode())
    assert [(a.symbol, a.digest) for a in note.anchors] == [("A.f", "01"), ("f", "")]


def test_restamping_keeps_all_that_a_person_wrote(box):
    lines = [
        "# why this note exists",
        "Kind: Gotcha   # not a decision",
        "title: >",
        "  Two lines",
        "anchors:",
        "- './src/auth.py::login'  # the hot one",
        "digests:  # from the kit",
        "  # above",
        "  src/auth.py::login: old  # beside",
        "  src/dropped.py: old  # last",
        "owner: {team: auth}",
        "approval: none  # ask first",
    ]
    body = "\r\n".join(["---", *lines, "---", "", "    code  ", "---", "approval: x"])
    file = box.write(f"{FOLDER}/a.md", body.encode("utf-16"))
    file.chmod(0o640)
    approve(box, "a")

    after = file.read_bytes().decode("utf-16")
    assert states(box) == {"Two lines": "current"}
    assert after.startswith("\r\n".join(["---", *lines[:6]])) and after.endswith(body[-35:])
    for kept in ("# from the kit", "# above", "# beside", "# last", lines[-2], "  # ask first"):
        assert after.count(kept) == 1
    assert "\n" not in after.replace("\r\n", "") and file.stat().st_mode & 0o777 == 0o640


def test_a_header_that_cannot_be_edited_is_left_alone(box):
    content = "---\n{kind: gotcha, title: a, anchors: src/db.py}\n---\n"
    file = box.write(f"{FOLDER}/a.md", content)
    with pytest.raises(KitError, match="cannot be edited in place"):
        approve(box, "a")
    assert file.read_text() == content


@pytest.mark.posix
def test_bad_notes_are_named_and_the_others_still_arrive(box, tmp_path):
    laughs = "a0: &a0 [x, x]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(18)
    )
    outside = tmp_path / "outside.md"
    outside.write_text(PLAIN.replace("Größe", "from outside"))
    write(box, "good", "src/auth.py")
    folder = box.root / FOLDER
    (folder / "link.md").symlink_to(outside)
    (folder / "dangling.md").symlink_to("nothing.md")
    (folder / "loop.md").symlink_to("loop.md")
    (box.root / "door").symlink_to(tmp_path)
    os.mkfifo(folder / "fifo.md")
    box.write(f"{FOLDER}/README.md", "About these notes")
    box.write(f"{FOLDER}/bare.md", "No header")
    box.write(f"{FOLDER}/latin.md", PLAIN.encode("latin-1"))
    box.write(f"{FOLDER}/named.md.txt", PLAIN)
    newer = write(box, "newer", "{new: shape}", kind="rumour", more="version: 2\n")
    write(box, "kind", "src/auth.py", kind="rumour")
    write(box, "yaml", "[src/auth.py")
    write(box, "twice", "src/auth.py", more="Kind: decision\n")
    write(box, "laughs", "src/auth.py", more=laughs)
    write(box, "deep", "[" * 5000)
    write(box, "large", "src/auth.py", body="x" * 70_000)
    write(box, "conflict", "src/auth.py", body="<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n")
    write(box, "up", "[src/auth.py, src/../../outside.md]")
    write(box, "absolute", str(outside))
    write(box, "through", "[src/auth.py, door/outside.md]")
    write(box, "git", ".git/config")
    causes = {
        "link.md": "link that leaves",
        "dangling.md": "link to nothing",
        "loop.md": "symbolic links",
        "fifo.md": "not a regular file",
        "bare.md:1": "YAML header",
        "latin.md:4": "not UTF-8",
        "named.md.txt": "must end in .md",
        "newer.md:5": "note format 2 is newer",
        "kind.md:2": "not rumour",
        "yaml.md:5": "not valid YAML",
        "twice.md:5": "given twice",
        "laughs.md:16": "10,000 values",
        "deep.md:4": "20 levels",
        "large.md": "65,536 bytes",
        "conflict.md:6": "conflict marker",
        "up.md:4": "leaves the repository",
        "absolute.md:4": "leaves the repository",
        "through.md": "leaves the repository",
        "git.md:4": "git's files",
    }
    before = newer.read_bytes()
    problems = dict(line.split(": ", 1) for line in notes.problems(repo_of(box)))
    assert sorted(problems) == sorted(f"{FOLDER}/{name}" for name in causes)
    checked = box.kit("note", "check", "--fix", check=False)
    assert checked.returncode == 1 and newer.read_bytes() == before
    for name, cause in causes.items():
        assert cause in problems[f"{FOLDER}/{name}"] and name in checked.stdout
    message = told(box, "src/auth.py")
    assert "gotcha: good" in message and message.count("gotcha:") == 1 and "more" not in message
    assert "fifo.md" in box.kit("doctor", check=False).stdout


def test_a_notes_folder_that_leaves_the_repository_is_not_read_or_written(box, tmp_path):
    (tmp_path / "elsewhere/notes").mkdir(parents=True)
    (tmp_path / "elsewhere/notes/a.md").write_text(PLAIN)
    (box.root / ".gitnexus-kit").symlink_to(tmp_path / "elsewhere")
    assert told(box, "src/auth.py") == ""
    added = box.kit("note", "add", "--kind=gotcha", "--title=b", "--anchor=src", check=False)
    assert (
        "link that leaves" in added.stderr and "link that leaves" in notes.problems(repo_of(box))[0]
    )
    assert os.listdir(tmp_path / "elsewhere/notes") == ["a.md"]


SCRAPS = st.text() | st.sampled_from(
    [*"\n\r\t\ufeff\x85 #[]{}'\"|>?", "---\n", ": ", "- ", "&a ", "*a",
     "!!int ", '"\\ud800"', "digests:", "approval:"]
)  # fmt: skip


@given(st.lists(st.tuples(st.integers(0, len(PLAIN)), SCRAPS), max_size=3))
def test_any_text_is_a_note_or_a_clear_error_and_so_is_approving_it(insertions):
    source = PLAIN
    for at, scrap in insertions:
        source = source[:at] + scrap + source[at:]
    with contextlib.suppress(KitError):
        document = Document.decoded("a.md", source.encode())
        note = read(document)
        after = read(rewrite.approved(document, note.anchors))
        assert not note.approved and after.approved
        assert (after.title, after.body, after.anchors) == (note.title, note.body, note.anchors)


@given(st.text(min_size=1))
def test_any_value_is_written_on_one_line_and_read_back(value):
    written = rewrite.scalar(value)
    assert "\n" not in written
    assert Document("a.md", f"---\ntitle: {written}\n---\n").value("title").value == value


APPROVED = rewrite.approved(Document("a.md", PLAIN), STAMP).source


@given(
    st.integers(0, len(APPROVED)),
    st.text(st.characters(codec="ascii", min_codepoint=32), min_size=1),
)
def test_any_edit_ends_an_approval(at, scrap):
    with contextlib.suppress(KitError):
        assert not parse("a.md", (APPROVED[:at] + scrap + APPROVED[at:]).encode()).approved


def test_git_changing_line_ends_is_not_an_edit():
    assert parse("a.md", APPROVED.replace("\n", "\r\n").encode()).approved
