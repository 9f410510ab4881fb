import itertools
import json
import os
import subprocess
from pathlib import Path

from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.notes import adding, anchoring, review, rewrite
from gitnexus_kit.notes.anchored_code import AnchoredCode
from gitnexus_kit.notes.note import FOLDER, Note
from tests.support.sandbox import BIN

SAMPLES = Path(__file__).with_name("samples")
_sessions = itertools.count()


def repo_of(box):
    return git_repo.find(str(box.root))


def add(box, title, *anchors, kind="gotcha", **fields):
    draft = Note(kind=kind, title=title, anchors=(), origin="cli", **fields)
    return adding.add(repo_of(box), str(box.root), draft, list(anchors))[0]


def write(box, name, anchor, kind="gotcha", more="", body=""):
    """A note as a person would write it, with its name for a title."""
    header = f"kind: {kind}\ntitle: {name}\nanchors: {anchor}\n{more}"
    return box.write(f"{FOLDER}/{name}.md", f"---\n{header}---\n{body}")


def approve(box, name):
    """What the command does after a yes, without the cost of a process."""
    repo = repo_of(box)
    file = rewrite.NoteFile(repo, adding.named([c.note for c in review.of(repo).notes], name))
    anchors = tuple(anchoring.stamped(repo, AnchoredCode(repo), a) for a in file.note.anchors)
    file.save(rewrite.approved(file.document, anchors))


def states(box):
    return {checked.note.title: checked.state for checked in review.of(repo_of(box)).in_force}


def listed(box, *paths, **options):
    document = json.loads(box.kit("note", "list", "--json", *paths, **options).stdout)
    return {note["title"]: note for note in document["notes"]}


def told(box, path, tool="Read", session=None, **fields):
    """What an agent is told about a file; a new agent unless a session is named."""
    arguments = {"command": path} if tool == "Bash" else {"file_path": str(box.root / path)}
    session = session or f"new-{next(_sessions)}"
    action, message = box.claude(tool, arguments, session_id=session, **fields)
    assert action != "block"
    assert box.count("guardErrors") == 0, box.events()
    return message


def in_terminal(box, *arguments, answers="y\n", before_answer=lambda: None, prompt=b"[y/N]"):
    """The exit code and the screen of a command that asks questions."""
    ours, theirs = os.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen([BIN / "gitnexus-kit", *arguments], cwd=box.root, **streams)
    os.close(theirs)
    screen = b""
    try:
        while piece := os.read(ours, 4096):
            screen += piece
            if answers and prompt in screen:
                before_answer()
                os.write(ours, answers.encode())
                answers = ""
    except OSError:  # how Linux reports that the other side has closed
        pass
    os.close(ours)
    return process.wait(), screen.decode()
