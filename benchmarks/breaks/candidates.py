"""Commits that seem to change a definition together with its users, by their patches alone.

The kit has no part in the choice. Whether undoing a file breaks it is for the checker to say.
"""

import hashlib
import re
from collections import defaultdict
from typing import NamedTuple

MOST_FILES = 30  # source files in a commit
UNDONE_PER_COMMIT = 2

_MODIFIERS = r"(?:(?:export|default|declare|public|protected|private|static|abstract|async|final) )"
# Each group is the name that a line defines.
_DEFINITIONS = {
    "python": r"^\s*(?:async def|def|class) (\w+)|^(\w+)(?::.*)? = |^from \S+ import (\w+)",
    "typescript": rf"^\s*{_MODIFIERS}*(?:function|class|interface|type|enum) (\w+)"
    rf"|^{_MODIFIERS}*(?:const|let) (\w+)|^\s+{_MODIFIERS}*(\w+)(?:<.*>)?\(.*\)(?::.*| \{{)$",
    "go": r"^func (?:\(.*?\) )?(\w+)|^(?:type|var|const) (\w+)|^\t(\w+)(?:\(.*\) \S| +[\w*\[.]+$)",
    "java": rf"(?:class|interface|enum) (\w+)|^\s*{_MODIFIERS}+[^=(]*?(\w+) ?[(=;]"
    r"|^\s*(?!return|new|throw)\w[\w<>\[\], ]* (\w+)\(.*[;{]$",
}
_CONSTRUCTORS = {"__init__", "constructor"}
_WORD = re.compile(r"\w+")


class Candidate(NamedTuple):
    commit: str
    parent: str
    undoable: list[str]  # files that the commit edits where they name what another file changed


def find(box, revisions, language):
    """The newest first."""
    patterns = [f"*{ending}" for ending in language.endings]
    options = ("--no-merges", "--no-renames", "--format=%x00%H %P", "-U0", "--patch")
    log = box.git("log", *options, revisions, "--", *patterns)
    definition = re.compile(_DEFINITIONS[language.name])
    for entry in log.split("\n\0"):
        head, _, patch = entry.lstrip("\0").partition("\n")
        commits, files = head.split(), patch.split("\ndiff --git ")[1:]
        is_plain = len(commits) == 2 and 2 <= len(files) <= MOST_FILES
        if is_plain and (undoable := _undoable(files, definition)):
            yield Candidate(*commits, undoable)


def _undoable(patches, definition):
    taken_away = defaultdict(set)  # by the name on a removed line that defines it: the files
    introduced = defaultdict(set)
    edited = {}  # by path: the words of its removed lines, and the names that it newly defines
    for patch in patches:
        header, _, hunks = patch.partition("\n@@")
        path = header.partition("\n")[0].rpartition(" b/")[2]
        lines = hunks.split("\n")
        removed = [line[1:] for line in lines if line.startswith("-")]
        added = [line[1:] for line in lines if line.startswith("+")]
        lost, gained = _defined(removed, definition), _defined(added, definition)
        if lost & _CONSTRUCTORS:  # callers name the class, which git shows with each hunk
            lost.update(re.findall(r"@@.* class (\w+)", hunks))
        for name in lost:
            taken_away[name].add(path)
        if "\nnew file" in header or "\ndeleted file" in header:
            continue
        for name in gained - lost:
            introduced[name].add(path)
        edited[path] = (set(_WORD.findall("\n".join(removed))), gained - lost)
    paths = {}
    for path, (words, new_names) in edited.items():
        follows = any(taken_away[word] - {path} for word in words)
        implements = any(introduced[name] - {path} for name in new_names)
        if follows or implements:
            paths[path.rpartition("/")[2]] = path  # some projects keep a copy of each file
    return sorted(paths.values(), key=_shuffled)[:UNDONE_PER_COMMIT]


def _defined(lines, definition):
    matches = filter(None, map(definition.search, lines))
    return {match[match.lastindex] for match in matches}


def _shuffled(path):
    return hashlib.sha256(path.encode(errors="replace")).digest()
